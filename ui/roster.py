"""A class list, as Excel or Google Sheets saves it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from zipfile import ZipFile

from openpyxl import load_workbook

from engine.errors import OracyError
from engine.manifest import MAX_TITLE_LINES, SEPARATORS
from engine.research.table import inert
from storage.classes import MAX_LEARNERS
from storage.enrolment import Entry
from storage.person import MAX_NAME_CHARACTERS, tidy

MAX_BYTES, MAX_UNZIPPED_BYTES = 2_000_000, 20_000_000
MAX_ROWS, MAX_COLUMNS = 5_000, 100  # empty ones included
MAX_REFERENCE_CHARACTERS = 100
WHO = "(?:students?|learners?|pupils?)"
# In each, an earlier pattern is preferred to a later.
HEADINGS = {
    "name": [f"{WHO}?(?:full|display)name", f"{WHO}?names?|nameof{WHO}", WHO],
    "first": [f"{WHO}?(?:first|given|fore)names?|first"],
    "last": [f"{WHO}?(?:last|family|sur)names?|last"],
    "reference": [f"{WHO}?id(?:number|no)?|{WHO}(?:number|no)", f"{WHO}?email(?:address)?"],
}
NO_HEADER = 'Put a heading above the names: "Name", or "First name" and "Last name".'

Rows = list[list[str]]


class RosterError(OracyError):
    pass


def read(content: bytes) -> list[Entry]:
    if content.startswith(b"\xd0\xcf"):
        raise RosterError(
            "This is an old or locked Excel file. Save it as .xlsx, with no password."
        )
    return _entries(_sheet(content) if content.startswith(b"PK\x03\x04") else _text(content))


def typed(text: str) -> list[Entry]:
    """A name on each line. Pasted from a sheet, it may have a heading and several columns."""
    rows = [[tidy(cell) for cell in line.split("\t")] for line in text.splitlines()]
    if _header(rows) is None and all(sum(map(bool, row)) <= 1 for row in rows):
        return _checked((n, Entry("".join(row))) for n, row in enumerate(rows, 1) if any(row))
    return _entries(rows)


def _text(content: bytes) -> Rows:
    try:
        lines = io.StringIO(content.decode("utf-8-sig"), newline=None).readlines()
    except UnicodeError as error:
        raise RosterError('This is not UTF-8 text. Save it as "CSV UTF-8" or as .xlsx.') from error

    def split(separator: str, some: Sequence[str], *, strict: bool = False) -> Rows:
        reader = csv.reader(some, delimiter=separator, skipinitialspace=True, strict=strict)
        try:
            return [[tidy(cell) for cell in row] for row in reader]
        except csv.Error as error:
            raise RosterError(f"Line {reader.line_num} cannot be read: {error}.") from error

    def fit(separator: str) -> tuple[int, int]:
        rows = split(separator, lines[:MAX_TITLE_LINES])
        top = _header(rows)
        return (0, 0) if top is None else (len(_columns(rows[top])), len(rows[top]))

    # With one column there is no separator, and a comma is part of the name.
    return split(max("\t" + SEPARATORS, key=fit), lines, strict=True)


def _sheet(content: bytes) -> Rows:
    try:
        with ZipFile(io.BytesIO(content)) as zipped:
            if sum(member.file_size for member in zipped.infolist()) > MAX_UNZIPPED_BYTES:
                raise RosterError("This workbook is too large. Copy the class to a new one.")
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = {}
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # some programs state them wrongly
            rows = islice(sheet.iter_rows(max_col=MAX_COLUMNS, values_only=True), MAX_ROWS + 1)
            sheets[sheet.title] = [[_cell(value) for value in row] for row in rows]
    except RosterError:
        raise
    except Exception as error:  # openpyxl raises whatever its parts do
        raise RosterError("This file cannot be read. Save it as .xlsx or as CSV.") from error
    lists = {title: rows for title, rows in sheets.items() if _header(rows) is not None}
    if len(lists) > 1:
        raise RosterError(
            f"Several sheets have names: {', '.join(lists)}. Save this class's sheet by itself."
        )
    return next(iter(lists.values()), [])


def _cell(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer()
    return "" if value is None else tidy(f"{value:.0f}" if whole else str(value))


def _header(rows: Rows) -> int | None:
    """The row that has the most headings: a title above it may look like one."""
    each = {n: _columns(row) for n, row in enumerate(rows[:MAX_TITLE_LINES])}
    named = [n for n, columns in each.items() if columns.keys() & {"name", "first", "last"}]
    return max(named, key=lambda n: (len(each[n]), sum(map(bool, rows[n]))), default=None)


def _columns(row: Sequence[str]) -> dict[str, int]:
    plain = [
        re.sub(r"\(.*?\)|\[.*?]|'s|[^\w:]|_", "", cell[:100].lower()) for cell in row[:MAX_COLUMNS]
    ]
    found: dict[str, int] = {}
    for kind, patterns in HEADINGS.items():
        places = (n for p in patterns for n, cell in enumerate(plain) if re.fullmatch(p, cell))
        if (place := next(places, None)) is not None:
            found[kind] = place
    return found


def _entries(rows: Rows) -> list[Entry]:
    if (top := _header(rows)) is None:
        raise RosterError(NO_HEADER)
    if any(map(any, rows[MAX_ROWS:])):
        raise RosterError(f"This list goes past row {MAX_ROWS}. Copy the class to a new file.")
    return _checked(_below(rows, top))


def _below(rows: Rows, top: int) -> Iterator[tuple[int, Entry]]:
    columns = _columns(rows[top])
    for number, row in enumerate(rows[top + 1 :], top + 2):
        if len(row) > len(rows[top]) and any(row[len(rows[top]) :]):
            raise RosterError(f"Row {number} has more cells than headings. Put its name in quotes.")
        cells = {kind: _as_typed(row[n]) if n < len(row) else "" for kind, n in columns.items()}
        name, first, last = (cells.get(kind, "") for kind in ("name", "first", "last"))
        if not (name and last.casefold() in name.casefold()) or (first and last):
            name = f"{first or name} {last}".strip()  # beside "Surname", "Name" is the first name
        total = re.fullmatch(r"(total|count|average)\b.{0,20}", name, re.IGNORECASE)
        if any(cells.values()) and not total and _columns(row) != columns:
            yield number, Entry(name, cells.get("reference", "").removesuffix(".0") or None)


def _as_typed(cell: str) -> str:
    """Without the apostrophe that a gradebook puts before what looks like a formula."""
    return cell[1:] if inert(cell[1:]) == cell else cell


def _checked(numbered: Iterable[tuple[int, Entry]]) -> list[Entry]:
    entries: dict[int, Entry] = {}
    for number, entry in numbered:
        if not (any(map(str.isalnum, entry.name)) and len(entry.name) <= MAX_NAME_CHARACTERS):
            raise RosterError(f"Row {number} needs a name of 1 to {MAX_NAME_CHARACTERS} letters.")
        if len(entry.reference or "") > MAX_REFERENCE_CHARACTERS:
            raise RosterError(f"The ID in row {number} is too long.")
        for earlier, other in entries.items():
            ids = {(one.reference or "").casefold() for one in (entry, other)}
            if len(ids) == 1 and entry.reference:
                raise RosterError(
                    f"Rows {earlier} and {number} have the same ID, {entry.reference}."
                )
            if "" in ids and entry.name.casefold() == other.name.casefold():
                raise RosterError(
                    f"Rows {earlier} and {number} are both {entry.name}. "
                    'If they are two people, add an initial or an "ID" column.'
                )
        entries[number] = entry
        if len(entries) > MAX_LEARNERS:
            raise RosterError(f"A class can have at most {MAX_LEARNERS} learners.")
    if not entries:
        raise RosterError("There are no names here.")
    return list(entries.values())
