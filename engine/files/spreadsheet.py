"""Turn a file's bytes into a workbook's cells or into text, for rosters and manifests."""

import json
import math
import subprocess
import sys
from dataclasses import dataclass

from charset_normalizer import from_bytes

from engine.errors import OracyError
from engine.files import workbook

WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
MAX_SECONDS = 30
SEPARATORS = "\t;|,"  # the last is the likeliest to be part of a cell's text
UNICODE = ("utf_8", "utf_16", "utf_32")
# What spreadsheets save text in. A short file fits several equally, and then the earliest is taken.
ENCODINGS = {
    **dict.fromkeys(UNICODE, "Unicode"),
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1256": "Arabic",
    "cp1255": "Hebrew",
    "cp1258": "Vietnamese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp874": "Thai",
    "mac_roman": "Western European (old Mac)",
    "utf_16_le": "Unicode, little-endian",
    "utf_16_be": "Unicode, big-endian",
}
SAVE_AGAIN = "Open it in a spreadsheet, and save it as .xlsx or as CSV."
TOO_LARGE = (
    f"This workbook is too large: its sheets may span {workbook.MAX_ROWS:,} rows and "
    f"{workbook.MAX_CELLS:,} cells in all, empty ones included. "
    "Copy the rows that you need to a new workbook."
)
REFUSALS = {
    workbook.TOO_LARGE: TOO_LARGE,
    workbook.LOCKED: "This workbook is locked. Save it with no password.",
}

Rows = list[list[str]]


class SpreadsheetError(OracyError):
    pass


@dataclass(frozen=True)
class Workbook:
    sheets: dict[str, Rows]  # those that are neither hidden nor empty, each from its cell A1
    keeps_zeros: bool  # whether a number that is shown as 007 was read as 007
    hidden: dict[str, list[int]]  # the numbers of each sheet's hidden rows, if they were asked for


def is_workbook(content: bytes) -> bool:
    return content.startswith(WORKBOOK_STARTS)


def read_workbook(content: bytes, *, find_hidden: bool = False) -> Workbook:
    # -P keeps this folder's modules from hiding others of the same name.
    command = [sys.executable, "-P", workbook.__file__, *[workbook.FIND_HIDDEN] * find_hidden]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise SpreadsheetError(TOO_LARGE) from error
    if done.returncode:
        damaged = f"This file cannot be read as a workbook. {SAVE_AGAIN}"
        raise SpreadsheetError(REFUSALS.get(done.returncode, damaged))
    return Workbook(**json.loads(done.stdout))


def decode(content: bytes) -> dict[str, str]:
    """Decode the text in each possible encoding, the likeliest first. Unicode comes alone."""
    # Names are not prose. The library's threshold would throw some lists out as noise, and its
    # guess at the language reads most Spanish names as Polish. So only its measure of noise counts.
    matches = from_bytes(
        content, cp_isolation=list(ENCODINGS), threshold=math.inf, preemptive_behaviour=False
    )
    found = [
        (name not in UNICODE, round(match.chaos, 1), place, name, match)
        for match in matches
        for place, name in enumerate(ENCODINGS)
        if name in match.could_be_from_charset
    ]
    texts: dict[str, str] = {}
    for *_, name, match in sorted(found, key=lambda one: one[:3]):
        text = str(match).removeprefix("\ufeff")
        # Any bytes at all make some text in UTF-16, but only the right reading keeps the lines.
        is_text = "\0" not in text and ("\n" in text or b"\n" not in content or name in UNICODE)
        if is_text and text not in texts.values():
            if name in UNICODE:
                return {name: text}
            texts[name] = text
    if not texts:
        raise SpreadsheetError(
            f"This file is damaged, or neither text nor a workbook. {SAVE_AGAIN}"
        )
    return texts
