"""Read a class list: who is on it, which rows are passed over, and what is unclear."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from pydantic import BaseModel, Field

from engine.errors import InputError
from engine.files import spreadsheet
from engine.files.spreadsheet import ENCODINGS, SEPARATORS, Rows
from storage.classes.classes import MAX_LEARNERS
from storage.classes.enrolment import RosterEntry
from storage.people.person import tidy
from ui.files.rosters import read_columns, read_rows
from ui.files.rosters.line import RosterLine
from ui.files.rosters.read_columns import MAX_TITLE_ROWS, NAME_USES, Use, heading_row, kinds
from ui.files.rosters.read_rows import GARBLED
from ui.files.rosters.vocabulary import encodings_of

MAX_BYTES = 2_000_000
MAX_ROWS, MAX_COLUMNS = 5_000, 100  # empty ones included
TOO_LARGE = f"A roster can be at most {MAX_BYTES // 10**6} MB."
EXAMPLES = 3
CLOSE_ENCODINGS = 3  # further down, a reading is legible only by chance
INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


class RosterError(InputError):
    pass


class RosterChoices(BaseModel):
    """What the teacher has chosen. Whatever is left unset is guessed."""

    typed: bool = False  # or pasted
    encoding: str | None = None
    sheet: str | None = None
    heading_row: int | None = Field(default=None, ge=0, le=MAX_TITLE_ROWS + 1)  # 0 if there is none
    uses: list[Use] | None = Field(default=None, max_length=MAX_COLUMNS)
    keep: list[str] = []  # the places of lines
    leave: list[str] = []


@dataclass(frozen=True)
class RosterColumn:
    letter: str
    heading: str
    examples: list[str]
    use: Use


@dataclass(frozen=True)
class Roster:
    lines: list[RosterLine]
    columns: list[RosterColumn]
    heading_row: int
    top_rows: dict[int, str]  # that could be the headings, by number
    problem: str  # why nobody can be added, if so
    doubts: list[str]  # a guess that is as likely to be wrong as right
    notes: list[str]
    sheet: str = ""
    sheets: list[str] = field(default_factory=list)
    encoding: str = ""
    spellings: dict[str, str] = field(default_factory=dict)  # a few words, in each encoding

    @property
    def learners(self) -> list[RosterLine]:
        return [line for line in self.lines if not line.why]

    @property
    def passed_over(self) -> list[RosterLine]:
        return [line for line in self.lines if line.why]

    @property
    def entries(self) -> list[RosterEntry]:
        return [RosterEntry(line.name, line.reference) for line in self.learners]

    @property
    def unclear(self) -> list[str]:
        """Everything that somebody must settle before the entries can be trusted."""
        rows = [f"Row {one.place}, “{one.text}”: {one.why}." for one in self.lines if one.doubtful]
        return [*self.doubts, *rows, *filter(None, [self.problem])]


def read(content: bytes, choices: RosterChoices | None = None) -> Roster:
    """Read a roster. It raises only if no choice could help, and else reports what is unclear."""
    if len(content) > MAX_BYTES:
        raise RosterError(TOO_LARGE)
    reader = _from_workbook if spreadsheet.is_workbook(content) else _from_text
    return reader(content, choices or RosterChoices())


def _from_workbook(content: bytes, choices: RosterChoices) -> Roster:
    book = spreadsheet.read_workbook(content, find_hidden=True)
    names = list(book.sheets)
    if choices.sheet and choices.sheet not in names:
        raise RosterError(f"There is no sheet “{choices.sheet}”. There are: {', '.join(names)}.")
    headed = [n for n in names if heading_row(_tidy(book.sheets[n][:MAX_TITLE_ROWS]))]
    likely = [choices.sheet] if choices.sheet else headed or names or [""]
    rows, hidden = _tidy(book.sheets.get(likely[0], [])), set(book.hidden.get(likely[0], []))
    roster = _from_rows(rows, choices, separated=False, hidden=hidden)
    if len(likely) > 1:
        roster.doubts.append(f"Several sheets may have names: {', '.join(likely)}. Choose one.")
    elif len(names) > 1 and not choices.sheet:
        roster.notes.append(f"Only the sheet “{likely[0]}” was read.")
    if not book.keeps_zeros and any(
        re.fullmatch(r"[1-9]\d*", e.reference or "") for e in roster.entries
    ):
        roster.notes.append("If the IDs should start with zeros, save the workbook as .xlsx.")
    return replace(roster, sheet=likely[0], sheets=names)


def _from_text(content: bytes, choices: RosterChoices) -> Roster:
    if re.match(rb"%PDF|\{\\rtf|\W*<(?:\?xml|!doctype|html|table)", content, re.IGNORECASE):
        raise RosterError(f"This is a document or a web page. {spreadsheet.SAVE_AGAIN}")
    texts = spreadsheet.decode(content)
    if choices.encoding and choices.encoding not in texts:
        raise RosterError(f"This file is not in {choices.encoding}. It fits: {', '.join(texts)}.")
    encoding = choices.encoding or _most_legible(texts, choices)
    roster = _from_separated(texts[encoding], choices)
    accented = [line.name for line in roster.learners if not line.name.isascii()]
    if accented and len(texts) > 1 and not choices.encoding:
        roster.notes.append(
            f"This file does not say what alphabet it is in. It was read as {ENCODINGS[encoding]}, "
            f"so check the spelling of names such as {', '.join(accented[:EXAMPLES])}."
        )
    spellings = {name: _accented_words(text) for name, text in texts.items()}
    return replace(roster, encoding=encoding, spellings=spellings)


def _most_legible(texts: dict[str, str], choices: RosterChoices) -> str:
    """Choose the likeliest encoding in which the headings and the names can be read."""
    if len(texts) == 1:
        return next(iter(texts))
    headings = {encoding: _headings(text) for encoding, text in texts.items()}
    known = {name: (len(kinds(row)), name in encodings_of(row)) for name, row in headings.items()}
    likely = [encoding for encoding in texts if known[encoding] == max(known.values())]
    for encoding in likely[:CLOSE_ENCODINGS]:
        lines = _from_separated(texts[encoding], choices).lines
        if not any(GARBLED.search(line.name.replace("?", "")) for line in lines):
            return encoding
    return likely[0]


def _headings(text: str) -> list[str]:
    lines = io.StringIO(text[:20_000], newline=None).readlines()[:MAX_TITLE_ROWS]
    rows = _split(lines, _separator(lines))
    return rows[top - 1] if (top := heading_row(rows)) else []


def _from_separated(text: str, choices: RosterChoices) -> Roster:
    lines = io.StringIO(text, newline=None).readlines()
    separator = _separator(lines[:MAX_TITLE_ROWS])
    return _from_rows(_split(lines, separator, strict=True), choices, separated=separator != "\t")


def _accented_words(text: str) -> str:
    words = (word for word in re.split(r'[\s,;|"]+', text[:100_000]) if not word.isascii())
    return " ".join(list(dict.fromkeys(words))[: EXAMPLES + 1])[:50]


def _separator(lines: Sequence[str]) -> str:
    """Choose the separator. One column gets a tab, so that a comma stays part of a name."""
    tables = {separator: _split(lines, separator) for separator in SEPARATORS}

    def fit(separator: str) -> tuple[int, bool]:
        rows = tables[separator]
        if top := heading_row(rows):
            return len(kinds(rows[top - 1])), len(rows[top - 1]) > 1
        # With no headings, "Bell, Sam" is one name, and "Bell,Sam" or "Sam Bell, 17" two cells.
        divides = r",(?! +[^\W\d_][^@]*$)" if separator == "," else re.escape(separator)
        filled = [re.sub(r'"[^"]*"', "x", line) for line in lines if line.strip()]
        return 0, sum(bool(re.search(divides, line)) for line in filled) > len(filled) / 2

    return max(SEPARATORS, key=fit)


def _split(lines: Sequence[str], separator: str, *, strict: bool = False) -> Rows:
    rows: Rows = []
    try:
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))
    except csv.Error as error:
        raise RosterError(
            f"Row {len(rows) + 1} cannot be read: a quotation mark is missing or out of place."
        ) from error
    return _tidy(rows)


def _tidy(rows: Rows) -> Rows:
    if any(map(any, rows[MAX_ROWS:])):
        raise RosterError(f"This list goes past row {MAX_ROWS:,}. Copy the class to a new file.")
    return [
        [cell and tidy(INVISIBLE.sub("", cell)) for cell in row[:MAX_COLUMNS]]
        for row in rows[:MAX_ROWS]
    ]


def _from_rows(
    rows: Rows, choices: RosterChoices, *, separated: bool, hidden: Collection[int] = ()
) -> Roster:
    if choices.heading_row is None:
        top = heading_row(rows) or read_columns.heading_row_without_names(rows)
    else:
        top = min(choices.heading_row, len(rows))
    headings = read_columns.headings_at(rows, top) if top else []
    width = max(map(len, rows), default=0)
    guess = read_columns.guess(headings, rows[top:], width)
    if choices.uses is not None:
        guess = read_columns.ColumnGuess((choices.uses + [""] * width)[:width])
    lines, problem = [], "There are no names here."
    if NAME_USES.intersection(guess.uses):
        lines = read_rows.lines(
            rows,
            top,
            headings,
            guess.uses,
            keep=set(choices.keep),
            leave=set(choices.leave),
            hidden=hidden,
            separated=separated,
            typed=choices.typed,
        )
    elif any(map(any, rows[top:])):
        problem = 'No column is known to hold the names. Choose one, or head it "Name".'
    if count := sum(not line.why for line in lines):
        problem = f"A class can have at most {MAX_LEARNERS} learners." * (count > MAX_LEARNERS)
    columns = [
        RosterColumn(
            read_columns.letter(n),
            headings[n] if n < len(headings) else "",
            [row[n] for row in rows[top:] if n < len(row) and row[n]][:EXAMPLES],
            use,
        )
        for n, use in enumerate(guess.uses)
    ]
    upper = enumerate(rows[: MAX_TITLE_ROWS + 1], 1)
    top_rows = {n: " · ".join(filter(None, row)) for n, row in upper if any(row)}
    return Roster(lines, columns, top, top_rows, problem, guess.doubts, guess.notes)
