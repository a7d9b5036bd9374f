"""Find a roster's row of headings, and guess what each column holds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from engine.spreadsheet import Rows
from ui.roster_words import BRACKETED, heading, listed, plain

MAX_TITLE_ROWS = 30
MIN_ID_CHARACTERS = 4  # with no heading, a shorter number may be a mark
Use = Literal[
    "", "name", "first_last", "first", "last", "before_last", "second_last", "id", "email"
]
USES: dict[Use, str] = {
    "": "Not used",
    "name": "Full name",
    "first": "First name",
    "last": "Last name",
    "id": "ID",
    "email": "Email",
    "first_last": "First name, last name",
    "before_last": "Start of last name",
    "second_last": "Second last name",
}
NAME_USES = {"name", "first_last", "first", "last"}
WHOLE_NAMES = ("last_first", "first_last", "name", "learner")  # kinds of heading, the best first
NAME_KINDS = {*WHOLE_NAMES, "first", "last"}


@dataclass
class Guess:
    uses: list[Use]  # one for each column
    doubts: list[str] = field(default_factory=list)  # it is as likely to be wrong as right
    notes: list[str] = field(default_factory=list)


def letter(column: int) -> str:
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def kinds(row: Iterable[str]) -> set[str]:
    return {known.kind for known in map(heading, filter(None, row)) if known}


def is_heading_row(row: Sequence[str], *, first: bool = False) -> bool:
    """Below the first row, "Nimi" and "Ho" are people, unless other headings are beside them."""
    sure = [cell for cell in row if plain(cell) not in listed("words", "headings_or_names")]
    if first or len(sure) == len(row):
        return bool(kinds(row) & NAME_KINDS)
    return bool(kinds(row) & NAME_KINDS and kinds(sure) - {"learner"})


def heading_row(rows: Rows) -> int:
    """Its number, from 1, or 0 if there is none. A title above it may look like one."""
    filled = [(n, row) for n, row in enumerate(rows[:MAX_TITLE_ROWS], 1) if any(row)]
    found = {n: row for n, row in filled if is_heading_row(row, first=n == filled[0][0])}

    def fit(number: int) -> tuple[bool, bool, bool, int]:
        row = found[number]
        # "Name: Ms Lee" is a title. Of two full rows of headings, the first heads the list.
        labels = any(cell.endswith(":") for cell in row) and not all(
            map(heading, filter(None, row))
        )
        several = len(kinds(row)) > 1
        # "Student" may be a title, or what somebody is.
        return not labels, several, kinds(row) != {"learner"}, 0 if several else sum(map(bool, row))

    best = max(found, key=fit, default=0)
    # A heading such as "Student" may span "First" and "Last" in the row below.
    return best + 1 if best and {"first", "last"} <= kinds(found.get(best + 1, ())) else best


def headings_at(rows: Rows, number: int) -> list[str]:
    """Where headings take two rows, that of the IDs may be in the upper."""
    own, above = rows[number - 1], rows[number - 2] if number > 1 else []
    upper = dict(enumerate(above))
    return [
        cell or (upper[n] if kinds([upper.get(n, "")]) & {"id", "email"} else "")
        for n, cell in enumerate(own + [""] * (len(above) - len(own)))
    ]


def guess(headings: Sequence[str], rows: Rows, width: int) -> Guess:
    """From the headings, if there are any, and the rows below them."""
    columns = [[row[n] if n < len(row) else "" for row in rows] for n in range(width)]
    if not any(headings):
        return _without_headings(columns)
    found = Guess([""] * width)
    groups = _groups(headings)
    for group in groups:
        _guess_group(found, group, headings, columns)
    if len(groups) > 1:
        _check_side_by_side(found, groups, headings)
    _check_unused(found, headings, columns)
    return found


def blocks(uses: Sequence[Use]) -> list[dict[Use, int]]:
    """The columns of each list. Where lists are side by side, a use that comes again starts one."""
    found: list[dict[Use, int]] = [{}]
    for column, use in enumerate(uses):
        if use in found[-1]:
            found.append({})
        if use:
            found[-1][use] = column
    return found


def _groups(headings: Sequence[str]) -> list[list[int]]:
    """A second list starts with a heading that comes again, or a like one after an empty column."""
    groups: list[list[int]] = [[]]
    for column, cell in enumerate(headings):
        if not (known := heading(cell)):
            continue
        earlier = [headings[n] for n in groups[-1]]
        gap = bool(earlier) and "" in headings[groups[-1][-1] : column]
        alike = kinds(earlier) & (set(WHOLE_NAMES) if known.kind in WHOLE_NAMES else {known.kind})
        again = plain(cell) in map(plain, earlier) or (gap and alike)
        if again and kinds(earlier) & NAME_KINDS and kinds(headings[column:]) & NAME_KINDS:
            groups.append([])
        groups[-1].append(column)
    return groups


def _guess_group(found: Guess, group: list[int], headings: Sequence[str], columns: Rows) -> None:
    ranked: dict[str, list[tuple[bool, int, int]]] = {}
    for n in group:
        values = [cell for cell in columns[n] if cell and not heading(cell)]
        if (known := heading(headings[n])) and (values or known.kind in ("first", "last")):
            numbers = known.kind == "learner" and _mostly(map(_is_code, values))
            qualified = bool(BRACKETED.search(headings[n]))
            ranked.setdefault("id" if numbers else known.kind, []).append(
                (qualified, known.rank, n)
            )
    best = {kind: min(places)[-1] for kind, places in ranked.items()}
    chosen: dict[Use, int] = {use: best[use] for use in USES if use in best.keys() - {*WHOLE_NAMES}}
    if "username" in best and not chosen.keys() & {"id", "email"}:
        chosen["id"] = best["username"]
    if kind := next((kind for kind in WHOLE_NAMES if kind in best), None):
        use: Use = "first_last" if kind == "first_last" else "name"
        if len(parts := chosen.keys() & {"first", "last"}) == 1:
            # "Name" beside "Surname" is the first name, unless it has the surname in it.
            pairs = zip(columns[best[kind]], columns[chosen[part := parts.pop()]], strict=True)
            if _mostly(_holds(name, one) for name, one in pairs if name and one):
                del chosen[part]
            else:
                use = "last" if part == "first" else "first"
        chosen[use] = best[kind]
    for use, column in chosen.items():
        found.uses[column] = use


def _check_side_by_side(found: Guess, groups: list[list[int]], headings: Sequence[str]) -> None:
    """A learner's name may be followed by a parent's, under the same heading."""
    shapes = {frozenset(kinds(headings[n] for n in group) - {*WHOLE_NAMES}) for group in groups}
    if len(shapes) > 1:
        found.doubts.append(
            f"Names start again in column {letter(groups[1][0])}, with other headings beside them. "
            "They may be more learners, or other people."
        )


def _check_unused(found: Guess, headings: Sequence[str], columns: Rows) -> None:
    used = [n for n, use in enumerate(found.uses) if use in NAME_USES]
    uses = {found.uses[n] for n in used}
    names = [name for n in used for name in columns[n] if name]
    half = len(uses) == 1 and all(" " not in name for name in names)
    for n, cell in enumerate(headings):
        values = [value for value in columns[n] if value]
        if found.uses[n] or not _mostly(map(_is_words, values)):
            continue
        about = f"Column {letter(n)}" + (f", “{cell}”," if cell else "")
        if (known := heading(cell)) and known.kind in NAME_KINDS:
            rivals = [headings[m] for m in used if heading(headings[m]) == known]
            if rivals:  # they differ only in their brackets
                unsure = all(map(BRACKETED.search, rivals))
                (found.doubts if unsure else found.notes).append(f"{about} has names too.")
        elif known or len(set(values)) < len(values) or not used:
            continue
        elif half and uses <= {"first", "last"} and {n - 1, n + 1} & set(used):
            found.doubts.append(f"{about} may be the rest of each name.")
        elif not cell or (half and {n - 1, n + 1} & set(used)):
            found.notes.append(f"{about} is not used. It may hold names.")


def _without_headings(columns: Rows) -> Guess:
    found = Guess([""] * len(columns))
    filled = {n: values for n, column in enumerate(columns) if (values := [*filter(None, column)])}
    worded = [n for n, values in filled.items() if _mostly(map(_is_words, values))]
    if not (worded := list(filled) if len(filled) == 1 else worded):
        return found
    found.uses[worded[0]] = "name"
    if len(worded) > 1:
        found.doubts.append(
            f"No heading is known, and columns {', '.join(map(letter, worded))} could all be names."
        )
    for n in filled.keys() - worded:
        values = filled[n]
        if _is_words(values[0]):
            found.doubts.append(f"“{values[0]}” seems to be a heading, but it is not a known one.")
        elif all("@" in value for value in values) and "email" not in found.uses:
            found.uses[n] = "email"
        elif all(map(_is_long_code, values)) and len(set(values)) == len(values):
            found.uses[n] = "" if "id" in found.uses else "id"
        else:
            found.notes.append(f"Column {letter(n)} has no heading, and is not used.")
    return found


def _holds(name: str, part: str) -> bool:
    """As whole words, and with more beside it: "Amelia" does not hold "Li"."""
    words, own = ([*map(plain, re.split(r"[\s,]+", text))] for text in (name, part))
    if not any(map(str.isascii, name + part)) and len(part) < len(name):  # as 王芳 holds 王
        unspaced = all(ord(sign) >= 0x3000 for sign in name)
        if unspaced and (name.startswith(part) or name.endswith(part)):
            return True
    return set(own) <= set(words) and len(own) < len(words)


def _is_words(cell: str) -> bool:
    return sum(map(str.isalpha, cell)) > cell.isascii() and not re.search(r"[\d@]", cell)


def _is_code(cell: str) -> bool:
    return " " not in cell and any(map(str.isdigit, cell))


def _is_long_code(cell: str) -> bool:
    return (
        _is_code(cell) and cell.isalnum() and (len(cell) >= MIN_ID_CHARACTERS or cell[:2] == "00")
    )


def _mostly(answers: Iterable[bool]) -> bool:
    every = list(answers)
    return sum(every) > len(every) / 2
