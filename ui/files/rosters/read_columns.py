"""Find a roster's row of headings, and guess what each column holds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal

from engine.files.spreadsheet import Rows
from ui.files.rosters.vocabulary import (
    BRACKETED,
    heading,
    is_east_asian,
    listed,
    mentions,
    mostly,
    plain,
    words_of,
)

MAX_TITLE_ROWS = 30
SAMPLE_ROWS = 200  # that tell what a column holds
MIN_ID_CHARACTERS = 4  # with no heading, a shorter number may be a mark
FORMS_EMAIL_COLUMN = 3  # Microsoft Forms: the response's number, two times, the email, the name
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
class ColumnGuess:
    uses: list[Use]  # one for each column
    doubts: list[str] = field(default_factory=list)  # it is as likely to be wrong as right
    notes: list[str] = field(default_factory=list)


def letter(column: int) -> str:
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def kinds(row: Iterable[str]) -> set[str]:
    return {known.kind for known in map(heading, filter(None, row)) if known}


def is_heading_row(row: Sequence[str], *, first: bool = False) -> bool:
    """Whether a row is headings.

    Below the first row, "Nimi" and "Ho" are people, unless other headings are beside them.
    """
    sure = [cell for cell in row if plain(cell) not in listed("words", "headings_or_names")]
    if first or len(sure) == len(row):
        return bool(kinds(row) & NAME_KINDS)
    return bool(kinds(row) & NAME_KINDS and kinds(sure) - {"learner"})


def heading_row(rows: Rows) -> int:
    """Find the row of headings, from 1, or 0 for none. A title above it may look like one."""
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


def heading_row_without_names(rows: Rows) -> int:
    """Find a first row that heads IDs or emails, though its heading for names is unknown."""
    number, row = next(((n, row) for n, row in enumerate(rows, 1) if any(row)), (0, []))
    sure = [cell for cell in row if plain(cell) not in listed("words", "headings_or_names")]
    return number if kinds(sure) & {"id", "email"} else 0


def headings_at(rows: Rows, number: int) -> list[str]:
    """Read a row of headings. The row above may head the IDs, or say whose a column is."""
    own, above = rows[number - 1], rows[number - 2] if number > 1 else []
    found, whose = [], ""
    for n, (cell, upper) in enumerate(zip_longest(own, above, fillvalue="")):
        if upper:
            whose = upper if kinds(own[:n]) & NAME_KINDS and mentions(upper, "relatives") else ""
        if cell:
            found.append(f"{whose} {cell}".strip())
        else:
            found.append(upper if kinds([upper]) & {"id", "email"} else "")
    return found


def guess(headings: Sequence[str], rows: Rows, width: int) -> ColumnGuess:
    """Guess each column's use from the headings, if there are any, and the rows below them."""
    columns = [[row[n] if n < len(row) else "" for row in rows] for n in range(width)]
    if not any(headings):
        return _without_headings(columns)
    found = ColumnGuess([""] * width)
    groups = _groups(headings)
    if len(groups) > 1 and not _repeats(headings, len(groups)):
        # A learner's name may be followed by a parent's, under the same heading.
        found.doubts.append(
            f"Names start again in column {letter(groups[1][0])}, with other headings beside them. "
            "They may be more learners, or other people. Choose that column to add them."
        )
        headings, groups = headings[: groups[1][0]], groups[:1]
    for group in groups:
        _guess_group(found, group, headings, columns)
    if _names_run_across(found.uses, headings, columns):
        doubt = "The names seem to run across the top. Put them in a column, one under another."
        return ColumnGuess([""] * width, [doubt])
    if len(groups) == 1 and "email" in found.uses and NAME_USES.intersection(found.uses):
        _check_email(found, headings, columns)
    _check_unused(found, headings, columns)
    return found


def side_by_side_lists(uses: Sequence[Use]) -> list[dict[Use, int]]:
    """Give each list's columns. A use that comes again starts another list beside the last."""
    found: list[dict[Use, int]] = [{}]
    for column, use in enumerate(uses):
        if use in found[-1]:
            found.append({})
        if use:
            found[-1][use] = column
    return found


def _groups(headings: Sequence[str]) -> list[list[int]]:
    """Group the headings by list.

    A new list starts at a repeated heading, or at a similar one after an empty column.
    """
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


def _guess_group(
    found: ColumnGuess, group: list[int], headings: Sequence[str], columns: Rows
) -> None:
    ranked: dict[str, list[tuple[bool, int, int]]] = {}
    for n in group:
        values = [cell for cell in columns[n] if cell and not heading(cell)]
        if (known := heading(headings[n])) and (values or known.kind in ("first", "last")):
            numbers = known.kind == "learner" and mostly(map(_is_code, values))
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
            if mostly(_contains_name(name, one) for name, one in pairs if name and one):
                del chosen[part]
            else:
                use = "last" if part == "first" else "first"
        chosen[use] = best[kind]
    for use, column in chosen.items():
        found.uses[column] = use


def _repeats(headings: Sequence[str], times: int) -> bool:
    """Whether the headings repeat, as those of lists side by side do."""
    meanings = [
        ("name" if known.kind in WHOLE_NAMES else known.kind)
        if (known := heading(cell))
        else "".join(words_of(cell))
        for cell in filter(None, headings)
    ]
    return meanings == meanings[: len(meanings) // times] * times


def _names_run_across(uses: Sequence[Use], headings: Sequence[str], columns: Rows) -> bool:
    """Whether the other headings are more like names than the cells under "Name" are."""
    if [use for use in uses if use] != ["name"]:
        return False
    column = uses.index("name")
    across, down = ([*filter(None, cells)] for cells in (headings[column + 1 :], columns[column]))
    if len(across) < 2 or not mostly(map(_is_name, across)):
        return False
    return mostly(map(_is_label, down)) or (
        all(" " in cell for cell in filter(_is_name, across))
        and not mostly(" " in cell or is_east_asian(cell) for cell in down)
    )


def _check_email(found: ColumnGuess, headings: Sequence[str], columns: Rows) -> None:
    """Check the email column, which may be a better ID than "ID", or not be the learner's."""
    email = found.uses.index("email")
    used = [n for n, use in enumerate(found.uses) if use in NAME_USES]
    of_forms = email == FORMS_EMAIL_COLUMN < used[0] and not kinds(headings[1:email])
    if of_forms and plain(headings[0]) == "id" and mostly(map(str.isdecimal, columns[0])):
        found.uses[0] = ""
    if plain(headings[email]) not in listed("headings", "email"):  # it says whose: "Student email"
        return
    columns = [column[:SAMPLE_ROWS] for column in columns]
    names = [" ".join(cells) for cells in zip(*(columns[n] for n in used), strict=True)]
    for n, cell in enumerate(headings):
        if found.uses[n]:
            continue
        rows = [row for row in zip(columns[email], names, columns[n], strict=True) if "@" in row[0]]
        own = mostly(_is_named_after(address, name, other) for address, name, other in rows)
        theirs = mostly(
            " " in other and _is_named_after(at, other, name) for at, name, other in rows
        )
        follows = (
            used[-1] < n < email and mentions(cell, "relatives") and "@" not in "".join(columns[n])
        )
        if not own and (theirs or follows):
            found.uses[email] = ""
            found.notes.append(
                f"Column {letter(email)} is not used: the emails seem to go with “{cell}”."
            )
            return


def _is_named_after(address: str, name: str, other: str) -> bool:
    words = set(words_of(name)) - set(words_of(other))
    return any(len(word) > 2 and word in plain(address.partition("@")[0]) for word in words)


def _check_unused(found: ColumnGuess, headings: Sequence[str], columns: Rows) -> None:
    used = [n for n, use in enumerate(found.uses) if use in NAME_USES]
    uses = {found.uses[n] for n in used}
    names = [name for n in used for name in columns[n] if name]
    beside = {n + step for n in used for step in (-1, 1)}
    short = not mostly(" " in name or (is_east_asian(name) and name[1:]) for name in names)
    for n, cell in enumerate(headings):
        values = [value for value in columns[n] if value]
        if found.uses[n] or not used or not mostly(map(_is_words, values)):
            continue
        about = f"Column {letter(n)}" + (f", “{cell}”," if cell else "")
        if (known := heading(cell)) and known.kind in NAME_KINDS:
            rivals = [headings[m] for m in used if heading(headings[m]) == known]
            if rivals:  # they differ only in their brackets
                unsure = all(map(BRACKETED.search, rivals))
                (found.doubts if unsure else found.notes).append(f"{about} has names too.")
        elif known or _is_label(cell) or len(set(values)) <= len(values) / 2:  # a class, say
            continue
        elif len(uses) == 1 and sum(map(_is_name, values)) > len(names) / 2 and n in beside:
            if not cell and used == [n - 1]:  # one heading over two columns
                found.uses[n - 1 : n + 1] = ["first", "last"]
                found.doubts.append(
                    f"{about} has no heading. It was taken as the rest of each name."
                )
            elif short or "name" not in uses:
                found.doubts.append(f"{about} may be the rest of each name.")
        elif not cell:
            found.notes.append(f"{about} is not used. It may hold names.")


def _without_headings(columns: Rows) -> ColumnGuess:
    found = ColumnGuess([""] * len(columns))
    filled = {n: values for n, column in enumerate(columns) if (values := [*filter(None, column)])}
    worded = [n for n, values in filled.items() if mostly(map(_is_words, values))]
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


def _contains_name(name: str, part: str) -> bool:
    """Whether `name` has `part` as whole words, and more. "Amelia" does not contain "Li"."""
    words, own = ([*map(plain, re.split(r"[\s,]+", text))] for text in (name, part))
    if is_east_asian(name) and part != name and (name.startswith(part) or name.endswith(part)):
        return True  # as 王芳 holds 王
    return set(own) <= set(words) and len(own) < len(words)


def _is_words(cell: str) -> bool:
    return sum(map(str.isalpha, cell)) > cell.isascii() and not re.search(r"[\d@]", cell)


def _is_label(cell: str) -> bool:
    return bool(heading(cell)) or mentions(cell, "details") or mentions(cell, "relatives")


def _is_name(cell: str) -> bool:
    return _is_words(cell) and not cell.split()[-1].islower() and not _is_label(cell)


def _is_code(cell: str) -> bool:
    return " " not in cell and any(map(str.isdigit, cell))


def _is_long_code(cell: str) -> bool:
    return (
        _is_code(cell) and cell.isalnum() and (len(cell) >= MIN_ID_CHARACTERS or cell[:2] == "00")
    )
