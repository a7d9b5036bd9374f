"""Read the table of attempts for `oracy batch` and training, from a CSV file or a workbook."""

import csv
import io
import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path

from pydantic import ValidationError

from engine.attempt import (
    MAX_ANSWERS,
    MAX_TRANSCRIPT_CHARACTERS,
    Answer,
    Attempt,
    Task,
    make_attempt,
    task_called,
)
from engine.errors import InputError, OracyError, explain
from engine.files import spreadsheet

COLUMNS = ("id", "audio", "part", "question", "text", "transcript", "task")
MAX_BYTES, MAX_ROWS = 50_000_000, 100_000
MAX_TITLE_LINES = 20
PART = re.compile(r"(?:p(?:art)?\s*)?([1-5])(?:[.,]0+)?", re.IGNORECASE)
NO_HEADER = "expected a header row with an `audio` or `transcript` column"

ManifestRow = dict[str, str]
NumberedLine = tuple[int, list[str]]  # its number and its cells
Library = Callable[[], Mapping[str, Task]]  # gives the tasks by id, once a row names one


class ManifestError(OracyError):
    pass


def read_manifest(path: Path, library: Library = dict, task_id: str | None = None) -> list[Attempt]:
    """Read attempts in the order of their first rows. The whole file is checked first.

    `task_id` is the task of the attempts that name none.
    """
    task = None if task_id is None else task_called(task_id, library())
    return [attempt for attempt, _ in with_rows(path, library, task)]


def with_rows(
    path: Path, library: Library, task: Task | None = None
) -> list[tuple[Attempt, list[tuple[int, ManifestRow]]]]:
    """Read each attempt with its rows and their line numbers, for callers with more columns."""
    groups: dict[str | int, list[tuple[int, ManifestRow]]] = defaultdict(list)
    rows = list(islice(_rows(path), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise ManifestError(f"{path} has over {MAX_ROWS:,} rows: split it")
    if _task_is_a_label([row for _, row in rows if "task" in row], library):
        logging.getLogger("oracy").warning(
            f"{path}: the column `task` is ignored, since it names no task of `oracy tasks`"
        )
        for _, row in rows:
            row.pop("task", None)
    for line, row in rows:
        groups[row.get("id") or line].append((line, row))
    if not groups:
        raise ManifestError(f"{path}: there are no rows under the header")
    return [(_attempt(path, own, library, task), own) for own in groups.values()]


def _task_is_a_label(rows: list[ManifestRow], library: Library) -> bool:
    """Whether `task` holds the user's own names, such as "T1", for rows that need no task."""
    return bool(rows) and all(
        row.keys() & {"question", "text"} and row["task"] not in library() for row in rows
    )


def _attempt(
    path: Path, rows: list[tuple[int, ManifestRow]], library: Library, task: Task | None
) -> Attempt:
    if len(rows) > MAX_ANSWERS:
        raise ManifestError(
            f"{path}, line {rows[MAX_ANSWERS][0]}: an attempt has at most {MAX_ANSWERS} answers"
        )
    answers, parts, tasks = [], set(), set()
    try:
        for line, row in rows:  # noqa: B007 - the error names the line
            audio = path.parent / row["audio"] if "audio" in row else None
            answers.append(
                Answer(
                    audio=audio,
                    question=row.get("question"),
                    text=row.get("text"),
                    transcript=row.get("transcript"),
                )
            )
            if "part" in row:
                if not (part := PART.fullmatch(row["part"])):
                    raise ValueError(f"expected a part from 1 to 5, found {row['part']!r}")
                parts.add(int(part[1]))
            if "task" in row:
                tasks.add(_task(row["task"], library()))
            if len(parts) > 1 or len(tasks) > 1:
                kind = "parts" if len(parts) > 1 else "tasks"
                raise ValueError(
                    f"the rows of {row['id']!r} are one attempt, but name different {kind}"
                )
        line, first = rows[0]
        name = first.get("id") or first.get("audio") or f"line {line}"
        return make_attempt(name, answers, next(iter(parts), None), next(iter(tasks), task))
    except (ValueError, InputError) as error:
        why = explain(error) if isinstance(error, ValidationError) else error
        raise ManifestError(f"{path}, line {line}: {why}") from error


def _task(task_id: str, library: Mapping[str, Task]) -> Task:
    try:
        return task_called(task_id, library)
    except InputError as error:
        raise InputError(
            f"{error} If the column `task` is for something else, rename it."
        ) from error


def _rows(path: Path) -> Iterator[tuple[int, ManifestRow]]:
    """Yield each row that is not empty, with its line number and without its empty cells."""
    if path.stat().st_size > MAX_BYTES:
        raise ManifestError(f"{path} is over {MAX_BYTES // 10**6} MB: split it")
    content = path.read_bytes()
    read = _workbook_lines if spreadsheet.is_workbook(content) else _text_lines
    try:
        lines = read(path, content)
        header = _header(path, *next(lines))
        for line, cells in lines:
            cells = [cell.strip() for cell in cells]
            row = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
            if row and _names(cells) != header:
                yield line, row
    except spreadsheet.SpreadsheetError as error:
        raise ManifestError(f"{path}: {error}") from error


def _workbook_lines(path: Path, content: bytes) -> Iterator[NumberedLine]:
    """Read the lines from the header on, in the one sheet that has a header."""
    sheets = spreadsheet.read_workbook(content).sheets
    headers = {
        name: max(found, key=_known_columns)
        for name, rows in sheets.items()
        if (found := _possible_headers(enumerate(rows[:MAX_TITLE_LINES], 1)))
    }
    if not headers:
        raise ManifestError(f"{path}: {NO_HEADER}")
    if len(headers) > 1:
        raise ManifestError(
            f"{path}: several sheets list attempts ({', '.join(headers)}): save one by itself"
        )
    ((name, (start, _)),) = headers.items()
    return enumerate(sheets[name][start - 1 :], start)


def _text_lines(path: Path, content: bytes) -> Iterator[NumberedLine]:
    """Read a text file's lines from the header on."""
    (encoding, text), *others = spreadsheet.decode(content).items()
    lines = io.StringIO(text, newline=None).readlines()
    found = [
        (header, separator)
        for separator in reversed(spreadsheet.SEPARATORS)
        for header in _possible_headers(
            (number, next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)))
            for number, line in enumerate(lines[:MAX_TITLE_LINES], 1)
        )
    ]
    if not found:
        raise ManifestError(f"{path}: {NO_HEADER}")
    if others:
        logging.getLogger("oracy").warning(
            f"{path} is not Unicode, and was read as {spreadsheet.ENCODINGS[encoding]}. "
            'If its accents come out wrong, save it as "CSV UTF-8".'
        )
    (start, header), separator = max(found, key=lambda one: (_known_columns(one[0]), -one[0][0]))
    yield start, header
    # With one column there is no separator, and a comma is part of the text.
    separator = separator if len(header) > 1 else "\t"
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells[len(header) :])):
                raise csv.Error(
                    f"more cells than columns; put quotes around text with {separator!r}"
                )
            yield line, cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        long = f"a cell is over {MAX_TRANSCRIPT_CHARACTERS:,} characters, or a quote is not closed"
        raise ManifestError(
            f"{path}, line {line}: {long if 'field limit' in str(error) else error}"
        ) from error


def _possible_headers(lines: Iterable[NumberedLine]) -> list[NumberedLine]:
    return [line for line in lines if {"audio", "transcript"} & set(_names(line[1]))]


def _known_columns(line: NumberedLine) -> int:
    return len(set(_names(line[1])) & set(COLUMNS))


def _header(path: Path, number: int, cells: list[str]) -> list[str]:
    names = _names(cells)
    if twice := [name for name in COLUMNS if names.count(name) > 1]:
        raise ManifestError(f"{path}, line {number}: the column `{twice[0]}` is there twice")
    absent = [name for name in COLUMNS if name not in (*names, "task")]  # `tasks` may be a count
    if plural := [name for name in absent if f"{name}s" in names]:
        raise ManifestError(f"{path}, line {number}: name the column `{plural[0]}s` `{plural[0]}`")
    return names


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]
