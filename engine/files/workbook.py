"""Print a workbook's cells as JSON. `spreadsheet.py` runs this file in a process of its own.

Calamine sets aside memory for a sheet's whole rectangle before its size can be asked, so one stray
cell in a 5 KB file can take 3 GB. Only a process can be stopped in the middle of that.
"""

import io
import json
import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from typing import NoReturn
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import psutil
from python_calamine import CalamineError, PasswordError, SheetVisibleEnum, load_workbook

MAX_ROWS, MAX_CELLS = 200_000, 5_000_000  # from A1 to the last cell, over all sheets
MAX_MEMORY_BYTES = 250_000_000
TOO_LARGE, LOCKED = 3, 4  # exit statuses
FIND_HIDDEN = "--find-hidden"  # an option, since it reads every sheet again
# A number format such as 00000, 000-000 or "S"0000, and its pieces.
PIECE = re.compile(r'"[^"]*"|\\.|[-0 /]')
PADDED = re.compile(f"(?:{PIECE.pattern})+")

Sheets = dict[str, list[list[str]]]


def main() -> None:
    threading.Thread(target=_watch_memory, daemon=True).start()
    content = sys.stdin.buffer.read()
    try:
        sheets = dict(_sheets(content))
    except PasswordError:
        _stop(LOCKED)
    except CalamineError as error:
        _stop(TOO_LARGE if "limit" in str(error) else 1)
    styles = _xlsx_styles(content)
    if styles and re.search(
        rb'formatCode="[^".[]*00', styles
    ):  # spares most files a second reading
        _restore_zeros(content, sheets)
    hidden = _hidden_rows(content, sheets) if FIND_HIDDEN in sys.argv else {}
    json.dump({"sheets": sheets, "keeps_zeros": styles is not None, "hidden": hidden}, sys.stdout)


def _watch_memory() -> None:
    process = psutil.Process()
    while process.memory_info().rss < MAX_MEMORY_BYTES:
        time.sleep(0.005)
    _stop(TOO_LARGE)


def _stop(status: int) -> NoReturn:
    os._exit(status)


def _sheets(content: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    book, height, cells = load_workbook(io.BytesIO(content)), 0, 0
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            continue
        sheet = book.get_sheet_by_name(about.name)
        if sheet.end is None:
            continue
        height += sheet.end[0] + 1
        cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
        if height > MAX_ROWS or cells > MAX_CELLS:
            _stop(TOO_LARGE)
        rows = sheet.to_python(skip_empty_area=False)
        yield about.name, [[] if row.count("") == len(row) else [*map(_text, row)] for row in rows]


def _text(value: object) -> str:
    return f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value)


def _xlsx_styles(content: bytes) -> bytes | None:
    if not is_zipfile(file := io.BytesIO(content)):
        return None
    with ZipFile(file) as zipped:
        return zipped.read("xl/styles.xml") if "xl/styles.xml" in zipped.namelist() else None


def _hidden_rows(content: bytes, sheets: Sheets) -> dict[str, list[int]]:
    """Find the hidden rows, which Calamine does not report. Those of an .xls stay unknown."""
    if not content.startswith(b"PK"):
        return {}
    with ZipFile(io.BytesIO(content)) as zipped:
        parts = {"xl/workbook.xml": _hidden_in_xlsx, "content.xml": _hidden_in_ods}
        found: dict[str, list[int]] = {}
        for part in parts.keys() & zipped.namelist():
            for name, start, count in parts[part](zipped):
                end = min(start + count, len(sheets.get(name, ())) + 1)
                found.setdefault(name, []).extend(range(start, end))
        return found


def _hidden_in_xlsx(zipped: ZipFile) -> Iterator[tuple[str, int, int]]:
    """Yield a sheet's name, the number of a hidden row, and how many rows it stands for."""
    links = _elements(zipped, "xl/_rels/workbook.xml.rels", "Relationship")
    targets = {link["Id"]: link["Target"] for _, link in links}
    for _, sheet in _elements(zipped, "xl/workbook.xml", "sheet"):
        target, number = targets.get(sheet.get("id", ""), ""), 0
        part = target[1:] if target.startswith("/") else f"xl/{target}"
        for _, row in _elements(zipped, part, "row"):
            number = int(row.get("r", number + 1))
            if row.get("hidden") in ("1", "true"):
                yield sheet["name"], number, 1


def _hidden_in_ods(zipped: ZipFile) -> Iterator[tuple[str, int, int]]:
    name, number = "", 1
    for tag, about in _elements(zipped, "content.xml", "table", "table-row"):
        if tag == "table":
            name, number = about.get("name", ""), 1
            continue
        count = int(about.get("number-rows-repeated", 1))
        if about.get("visibility") in ("collapse", "filter"):
            yield name, number, count
        number += count


def _elements(zipped: ZipFile, part: str, *tags: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the tag and attributes of each matching element, without their namespaces."""
    if part not in zipped.namelist():
        return
    for event, element in ElementTree.iterparse(zipped.open(part), ("start", "end")):
        if event == "end":
            element.clear()
        elif (tag := element.tag.rpartition("}")[2]) in tags:
            yield tag, {key.rpartition("}")[2]: value for key, value in element.items()}


def _restore_zeros(content: bytes, sheets: Sheets) -> None:
    """Restore leading zeros with openpyxl. Calamine has no number formats, and reads 007 as 7."""
    import openpyxl

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for name, rows in sheets.items():
        shown = book[name].iter_rows(max_row=len(rows), max_col=max(map(len, rows)))
        for row, cells in zip(rows, shown, strict=False):
            for column, (text, cell) in enumerate(zip(row, cells, strict=False)):
                if text.isdecimal() and cell.data_type == "n":
                    row[column] = _as_shown(text, cell.number_format or "")


def _as_shown(digits: str, number_format: str) -> str:
    pieces = PIECE.findall(number_format) if PADDED.fullmatch(number_format) else []
    if (places := pieces.count("0")) < 2:
        return digits
    digits = digits.zfill(places)
    filling = iter([digits[: 1 - places], *digits[1 - places :]])  # the first takes any extra
    return "".join(next(filling) if piece == "0" else piece.strip('"\\') for piece in pieces)


if __name__ == "__main__":
    main()
