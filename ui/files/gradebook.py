"""A class's marks as a spreadsheet: a row for each learner, five columns for each assignment."""

import csv
import io
from collections import Counter
from collections.abc import Iterator

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter

from engine.errors import REASON_NAMES
from engine.research.table import inert
from storage.attempts.hand_ins import HandIn
from storage.classes.classes import ClassRegister

ABOUT = ("", ": number", ": status", ": model", ": comment")
Cell = str | float | None


def table(register: ClassRegister, *, blind: bool) -> list[list[Cell]]:
    rows: list[list[Cell]] = [["Name", "ID", *_headings(register)]]
    for member in register.learners:
        own = (register.work(member.person.id, a).counting for a in register.assignments)
        own = (one.without_estimate() if one and blind and not one.mark else one for one in own)
        cells = (cell for one in own for cell in _cells(register, one))
        rows.append([member.person.name, member.reference, *cells])
    return rows


def as_csv(rows: list[list[Cell]]) -> bytes:
    csv.writer(text := io.StringIO()).writerows(map(inert, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # as Excel needs it


def as_xlsx(rows: list[list[Cell]]) -> bytes:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Gradebook", "B2"
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(number, column)
            cell.value = ILLEGAL_CHARACTERS_RE.sub("", value) if isinstance(value, str) else value
            if isinstance(value, str):  # as text, even after it is edited
                cell.data_type, cell.number_format = "s", "@" if column <= 2 else "General"
                cell.quotePrefix = inert(value) != value
    for cell in sheet[1]:
        cell.font, cell.alignment = Font(bold=True), Alignment(wrap_text=True, vertical="top")
        sheet.column_dimensions[get_column_letter(cell.column)].width = (
            26 if cell.column == 1 else 18
        )
    book.save(file := io.BytesIO())
    return file.getvalue()


def _headings(register: ClassRegister) -> Iterator[str]:
    times = Counter(("name", "id"))
    for assignment in register.assignments:
        title = assignment.task.title
        times[title.lower()] += 1
        again = f" ({times[title.lower()]})" if times[title.lower()] > 1 else ""
        yield from (f"{title}{again}{about}" for about in ABOUT)


def _cells(register: ClassRegister, one: HandIn | None) -> list[Cell]:
    if one is None:
        return [None, None, "not handed in", None, None]
    notes = {
        "held down by a doubt about the task": one.held_down and not (one.mark or one.off_topic),
        "the learner disagrees": one.disputed and one.held_down and not one.mark,
        "estimate on an earlier scale": register.on_old_scale(one),
        "late": one.late,
    }
    status = ", ".join([_status(one), *filter(notes.get, notes)])
    return [
        one.value_text,
        one.value,
        status,
        one.estimate_text,
        one.mark.comment if one.mark else None,
    ]


def _status(one: HandIn) -> str:
    if one.mark:
        return f"marked ({one.mark.kind})"
    if one.scoring:
        return "being scored"
    if one.summary and one.summary.reason:
        return f"not marked, {REASON_NAMES[one.summary.reason].lower()}"
    if one.off_topic:
        return "not marked, may be off topic"
    return "not marked" if one.value is None else "not marked, model's estimate"
