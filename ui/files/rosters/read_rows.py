"""Turn a roster's rows into learners, and say of every other row why it is passed over."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from engine.files.spreadsheet import Rows
from engine.research.table import inert
from storage.people.person import MAX_NAME_CHARACTERS
from ui.files.rosters.line import RosterLine
from ui.files.rosters.non_learners import (
    SUMMARY,
    is_summary,
    membership,
    without_strays,
    without_summaries,
)
from ui.files.rosters.read_columns import (
    NAME_USES,
    Use,
    guess,
    is_heading_row,
    kinds,
    letter,
    side_by_side_lists,
)
from ui.files.rosters.vocabulary import heading, is_east_asian, listed, plain, words_of

MAX_REFERENCE_CHARACTERS = 100
NUMBERING = re.compile(r"\A(?:\d{1,3}[.)] ?|[-*•] )(?=[^\W\d])")
# What a wrong encoding leaves in a name: "Rafa³", "RenÃ©", or Excel's "?" for a lost letter.
GARBLED = re.compile(r"[?\ufffd\x80-\x9f¡-©«-³µ¶¸¹»-¿×÷†‡ˆ‰‹›€˜™ƒ‚„]|Ã[^A-Z\s]|[a-z][ŽŠŒ]|Ÿ")


def lines(
    rows: Rows,
    top: int,
    headings: Sequence[str],
    uses: Sequence[Use],
    *,
    keep: Collection[str],
    leave: Collection[str],
    hidden: Collection[int],
    separated: bool,
    typed: bool,
) -> list[RosterLine]:
    """Read every row.

    `top` is the number of the row of headings. `keep` and `leave` are the places of lines that the
    teacher chose to add or to leave out.
    """
    above = enumerate(rows[: max(top - 1, 0)], 1)
    titles = [
        RosterLine(str(n), tuple(row), why="Above the headings", unusable=True) for n, row in above
    ]
    found = without_summaries(list(_below(rows, top, headings, uses, separated)))
    if not (top or typed):
        found = _without_unknown_heading(found)
    found = [
        replace(line, why="It is hidden in the workbook", doubtful=False)
        if line.row in hidden
        else line
        for line in without_strays(found)
    ]
    for n, line in enumerate(found):
        if line.place in keep and not line.unusable:
            found[n] = replace(line, why="", doubtful=False)
        elif line.place in leave and not line.why:
            found[n] = replace(line, why="You left it out")
    return [line for line in titles if any(line.cells)] + list(_without_repeats(found))


def _below(
    rows: Rows, top: int, headings: Sequence[str], uses: Sequence[Use], separated: bool
) -> Iterator[RosterLine]:
    first_headings, headed = headings, top
    lists = side_by_side_lists(uses)
    not_a_member = membership(headings, rows[top:])
    filled = [(number, row) for number, row in enumerate(rows[top:], top + 1) if any(row)]
    for (number, row), (_, following) in zip(filled, [*filled[1:], (0, [])], strict=False):
        own = RosterLine(str(number), tuple(row), unusable=True)
        if top and _heads_a_list(row, first_headings, lists):
            same = all(a == b for a, b in zip_longest(row, first_headings, fillvalue=""))
            headings = first_headings if same else row
            lists = side_by_side_lists(uses if same else _uses(row, rows[number:]))
            if not same:
                headed, not_a_member = number, membership(headings, rows[number : number + 20])
            yield replace(own, why="Headings again")
        elif top and separated and any(row[len(headings) :]):
            why = "It has more cells than there are headings. Put a name with a comma in quotes"
            yield replace(own, why=why, doubtful=True)
        else:
            starts = [0, *(min(columns.values(), default=0) for columns in lists[1:]), len(row)]
            found = [
                _line(number, row, columns, range(*starts[n : n + 2]), headed)
                for n, columns in enumerate(lists)
            ]
            for line in [*filter(None, found)] or [replace(own, why="It has no name")]:
                if not line.why and (verdict := not_a_member(row, line)):
                    line = verdict
                elif not line.why and _is_title(row) and _heads_a_list(following, headings, lists):
                    line = replace(line, why="A title")
                yield line


def _heads_a_list(row: Sequence[str], headings: Sequence[str], lists: list[dict[Use, int]]) -> bool:
    """Whether a row is headings again. A learner's may say "Student", or have the surname Last."""
    same = any(row) and {*map(plain, filter(None, row))} == {*map(plain, filter(None, headings))}
    if same or not is_heading_row(row):
        return same
    places = {n for columns in lists for use, n in columns.items() if use in NAME_USES}
    names = [cell for n, cell in enumerate(row) if cell and n in places]
    found = kinds(row) - {"learner"}
    return all(map(heading, names)) or "name" in found or len(found) > 1


def _uses(headings: list[str], rows: Rows) -> list[Use]:
    return guess(headings, rows[:20], len(headings)).uses


def _is_title(row: Sequence[str]) -> bool:
    cells = [cell for cell in row if cell]
    return len(cells) == 1 and any(map(str.isdigit, cells[0]))


def _line(
    number: int, row: list[str], columns: dict[Use, int], span: range, headed: int
) -> RosterLine | None:
    """Read one list's part of a row. `span` is its columns, and `headed` its row of headings."""
    cells = {use: _as_typed(row[n]) if n < len(row) else "" for use, n in columns.items()}
    reference = _reference(cells.get("id", "")) or _reference(cells.get("email", ""))
    name = _name(cells)
    if not (name or reference):
        return None
    named = {n for use, n in columns.items() if use not in ("id", "email")}
    before = range(max(span.start - 1, 0), min([*named, len(row)]))
    serials = (re.fullmatch(r"(\d{1,4})[.)]?", row[n]) for n in before if n != columns.get("id"))
    line = RosterLine(
        place=f"{letter(span.start) if span.start else ''}{number}",
        cells=tuple(row[span.start :]),
        written=cells.get("name", ""),
        table=(headed, span.start),
        serial=next((int(serial[1]) for serial in serials if serial), None),
        filled=frozenset(n for n in span if n < len(row) and row[n] and n not in named),
        name=name,
        reference=reference,
        whole=all(cells[use] for use in cells.keys() & {"first", "last"}),
    )
    if why := _not_a_person(line, [cell for use, cell in cells.items() if use in NAME_USES]):
        return replace(line, why=why, unusable=bool(_why_unusable(line)))
    if why := _why_unusable(line):
        return replace(line, why=why, doubtful=True, unusable=True)
    why = _doubt(line)
    return replace(line, why=why, doubtful=bool(why))


def _as_typed(cell: str) -> str:
    """Remove the apostrophe that a gradebook puts before what looks like a formula."""
    return cell[1:] if inert(cell[1:]) == cell else cell


def _reference(cell: str) -> str | None:
    # Programs write ="007", '007 or #007 so that Excel keeps the zeros, and 7.0 by accident.
    kept = re.fullmatch(r"""="(.*)"|['#](\d+)|(\d+)[.,]0+""", cell)
    cell = "".join(kept.groups("")) if kept else cell
    return cell if plain(cell) and plain(cell) not in listed("words", "no_id") else None


def _name(cells: dict[Use, str]) -> str:
    order: tuple[Use, ...] = ("first", "before_last", "last", "second_last")
    parts = _joined([cell for use in order if (cell := cells.get(use))])
    whole = NUMBERING.sub("", cells.get("name") or cells.get("first_last", ""))
    if not whole or (cells.get("first") and cells.get("last")):
        return parts
    pieces = [piece for piece in re.split(r" ?[,，、،] ?", whole) if piece]
    suffixes = [piece for piece in pieces[1:] if plain(piece) in listed("words", "suffixes")]
    pieces = [piece for piece in pieces if piece not in suffixes]
    if len(pieces) > 2 or (len(pieces) == 2 and re.search(r"[\d@]", pieces[1])):
        return whole
    return " ".join([_joined(pieces[::-1] if cells.get("name") else pieces), *suffixes])


def _joined(parts: list[str]) -> str:
    """Join a name's parts, given first name first, in the order that its script uses.

    Katakana spells foreign names, which keep the given order.
    """
    turned = is_east_asian("".join(parts)) and not re.fullmatch("[ァ-ー]+", parts[-1])
    return " ".join(parts[::-1] if turned else parts)


def _not_a_person(line: RosterLine, as_written: list[str]) -> str:
    words = words_of(line.name)
    orders = {plain(line.name), "".join(words[::-1])}
    if orders & listed("words", "test_students") or "previewuser" in plain(line.name):
        return "The platform's test student"
    if is_summary(line.name, line.reference) or (
        not words and any(is_summary(cell, None) for cell in line.cells)
    ):
        return SUMMARY
    if line.reference:
        return ""
    group, _, label = line.name.partition(" ")
    if plain(group) in listed("words", "groups") and re.fullmatch(r"\w|\w?\d.*", label):
        return "A title"
    dated = r"[:：]|\d[-/.]\d\d?[-/.]\d|\b(?:19|20)\d\d\b"
    return SUMMARY if any(re.search(dated, cell) for cell in as_written) else ""


def _why_unusable(line: RosterLine) -> str:
    if not any(map(str.isalnum, line.name)):
        return "It has no name"
    if len(line.name) > MAX_NAME_CHARACTERS:
        return f"A name can have at most {MAX_NAME_CHARACTERS} letters"
    if len(line.reference or "") > MAX_REFERENCE_CHARACTERS:
        return f"An ID can have at most {MAX_REFERENCE_CHARACTERS} characters"
    return ""


def _doubt(line: RosterLine) -> str:
    if GARBLED.search(line.name):
        return 'Some letters seem to be spoilt. Save the list as "CSV UTF-8" or as .xlsx'
    if re.search(r"[,;|@&]| and ", line.name):
        return "This may be more than one name"
    if not any(unicodedata.category(sign).startswith("L") for sign in line.name):
        return "The name has no letters"
    if re.fullmatch(r"\d[.,]\d+E\+\d+", line.reference or "", re.IGNORECASE):
        return "A spreadsheet has rounded the ID. Format its column as text, and export it again"
    return ""


def _without_unknown_heading(found: list[RosterLine]) -> list[RosterLine]:
    """Doubt a first line that is one word above full names, or stands apart from the list."""
    if len(found) < 3 or found[0].why:
        return found
    spaced = [" " in line.name for line in found]
    top, second, third = (line.row for line in found[:3])
    if (not spaced[0] and all(spaced[1:])) or second - top > third - second == 1:
        why = "This may be a person or a heading"
        return [replace(found[0], why=why, doubtful=True), *found[1:]]
    return found


def _without_repeats(found: list[RosterLine]) -> Iterator[RosterLine]:
    by_reference: dict[str, RosterLine] = {}
    by_name: dict[str, RosterLine] = {}
    for line in found:
        name, reference = line.name.casefold(), (line.reference or "").casefold()
        if line.why:
            yield line
        elif (other := by_reference.get(reference)) and other.name.casefold() == name:
            yield replace(line, why=f"The same learner as in row {other.place}", unusable=True)
        elif other:
            why = f"Row {other.place} has the same ID, {line.reference}"
            yield replace(line, why=why, doubtful=True, unusable=True)
        elif (other := by_name.get(name)) and not (reference and other.reference):
            why = f"Row {other.place} has the same name. For two people, add an initial or an ID"
            yield replace(line, why=why, doubtful=True, unusable=True)
        else:
            by_name[name] = line
            if reference:
                by_reference[reference] = line
            yield line
