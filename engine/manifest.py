"""The CSV file of attempts that `oracy batch` and training read, as spreadsheets save it."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pydantic import ValidationError

from engine.attempt import (
    MAX_ANSWERS,
    MAX_TRANSCRIPT_CHARACTERS,
    OPINION,
    READ_ALOUD,
    Answer,
    Attempt,
)
from engine.errors import OracyError, explain

COLUMNS = ("id", "audio", "part", "question", "text", "transcript")
SEPARATORS = ",;\t|"
MAX_BYTES, MAX_ROWS = 50_000_000, 100_000
MAX_TITLE_LINES = 20
PART = re.compile(r"(?:p(?:art)?\s*)?([1-5])(?:[.,]0+)?", re.IGNORECASE)

Row = dict[str, str]


class ManifestError(OracyError):
    pass


def read_manifest(path: Path) -> list[Attempt]:
    """Attempts in the order of their first rows. The whole file is checked before any is scored."""
    return [attempt for attempt, _ in with_rows(path)]


def with_rows(path: Path) -> list[tuple[Attempt, list[tuple[int, Row]]]]:
    """Each attempt with its rows and their line numbers, for their other columns."""
    groups: dict[str | int, list[tuple[int, Row]]] = defaultdict(list)
    rows = list(islice(_rows(path), MAX_ROWS + 1))
    if len(rows) > MAX_ROWS:
        raise ManifestError(f"{path} has over {MAX_ROWS:,} rows: split it")
    for line, row in rows:
        groups[row.get("id") or line].append((line, row))
    if not groups:
        raise ManifestError(f"{path}: there are no rows under the header")
    return [(_attempt(path, own), own) for own in groups.values()]


def _attempt(path: Path, rows: list[tuple[int, Row]]) -> Attempt:
    if len(rows) > MAX_ANSWERS:
        raise ManifestError(
            f"{path}, line {rows[MAX_ANSWERS][0]}: an attempt has at most {MAX_ANSWERS} answers"
        )
    answers, parts = [], set()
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
            if len(parts) > 1:
                raise ValueError(
                    f"the rows of {row['id']!r} are one attempt, but name different parts"
                )
        line, first = rows[0]
        chosen = parts.pop() if parts else READ_ALOUD if "text" in first else OPINION
        name = first.get("id") or first.get("audio") or f"line {line}"
        return Attempt.model_validate({"id": name, "part": chosen, "answers": answers})
    except ValueError as error:
        why = explain(error) if isinstance(error, ValidationError) else error
        raise ManifestError(f"{path}, line {line}: {why}") from error


def _rows(path: Path) -> Iterator[tuple[int, Row]]:
    """Each row that is not empty, with its line number and without its empty cells."""
    if path.stat().st_size > MAX_BYTES:
        raise ManifestError(f"{path} is over {MAX_BYTES // 10**6} MB: split it")
    try:
        lines = io.StringIO(path.read_text("utf-8-sig")).readlines()
    except UnicodeError as error:
        raise ManifestError(f'{path} is not UTF-8 text: save it as "CSV UTF-8"') from error
    start, separator, header = _header(path, lines)
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells[len(header) :]):
                raise csv.Error(
                    f"more cells than columns; put quotes around text with {separator!r}"
                )
            if any(cells) and _names(cells) != header:
                yield line, {name: cell for name, cell in zip(header, cells, strict=False) if cell}
            line = start + reader.line_num + 1
    except csv.Error as error:
        long = f"a cell is over {MAX_TRANSCRIPT_CHARACTERS:,} characters, or a quote is not closed"
        raise ManifestError(
            f"{path}, line {line}: {long if 'field limit' in str(error) else error}"
        ) from error


def _header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line number, the separator that it uses, and its column names."""
    found = [
        (number, separator, names)
        for number, line in enumerate(lines[:MAX_TITLE_LINES], 1)
        for separator in SEPARATORS
        for names in [
            _names(
                next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            )
        ]
        if "audio" in names or "transcript" in names
    ]
    if not found:
        raise ManifestError(f"{path}: expected a header row with an `audio` or `transcript` column")
    number, separator, names = max(found, key=lambda header: len(set(header[2]) & set(COLUMNS)))
    if twice := [name for name in COLUMNS if names.count(name) > 1]:
        raise ManifestError(f"{path}, line {number}: the column `{twice[0]}` is there twice")
    if plural := [name for name in COLUMNS if f"{name}s" in names and name not in names]:
        raise ManifestError(f"{path}, line {number}: name the column `{plural[0]}s` `{plural[0]}`")
    # With one column there is no separator, and a comma is part of the text.
    return number, separator if len(names) > 1 else "\t", names


def _names(cells: list[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]
