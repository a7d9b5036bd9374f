"""Workbooks for rosters and manifests."""

import io
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZipFile

from openpyxl import Workbook

XLS = Path(__file__).parent / "class.xls"  # Name and ID: Zoë O'Brien, "007" and 李 伟, 12
ODF = "urn:oasis:names:tc:opendocument:xmlns"


def xlsx(change=lambda book: None, /, **sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(rows, hidden=()):
    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{escape(value)}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        number = "" if value is None else f' office:value-type="float" office:value="{value}"'
        return f"<table:table-cell{number}/>"

    def row(number, values):
        shown = "filter" if number in hidden else "visible"
        cells = "".join(map(cell, values))
        return f'<table:table-row table:visibility="{shown}">{cells}</table:table-row>'

    table = "".join(row(number, values) for number, values in enumerate(rows, 1))
    spaces = " ".join(f'xmlns:{name}="{ODF}:{name}:1.0"' for name in ("office", "table", "text"))
    with ZipFile(file := io.BytesIO(), "w") as zipped:
        zipped.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        zipped.writestr("META-INF/manifest.xml", f'<manifest xmlns="{ODF}:manifest:1.0"/>')
        zipped.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Sheet1">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()
