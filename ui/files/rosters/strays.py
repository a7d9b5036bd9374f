"""Doubt a row that is unlike the rest of its list: a title, a total or a line for a signature.

These come in any language, so the evidence is a row's shape. One weak sign is never enough, since
a learner may have one name, or no ID or mark yet.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from ui.files.rosters.line import RosterLine
from ui.files.rosters.read_columns import MIN_ID_CHARACTERS
from ui.files.rosters.summaries import SUMMARY, figure, summed_columns
from ui.files.rosters.vocabulary import mentions, mostly, words_of

MAX_FOOTER_ROWS = 4  # more, after an empty row, are another group of learners
MIN_SUMMED_ROWS = 3
# What gives a row away, unless most of the names are so.
STRONG_SIGNS: dict[str, Callable[[str], object]] = {
    "has a figure or a sign in it": re.compile(r"[\d%*=#<>]|__|\.\.\.|…").search,
    "reads like a phrase": lambda name: name[0].isupper() and name.split()[-1].islower(),
    "has a word that is no name": lambda name: mentions(name, "not_names"),
    "starts with a title": lambda name: " " in name and mentions(name.split()[0], "honorifics"),
}


def without_strays(found: list[RosterLine]) -> list[RosterLine]:
    """Doubt rows that are unlike the rest of their list: titles, totals, signature lines.

    These come in any language, so the evidence is a row's shape. One weak sign is never enough,
    since a learner may have one name, or no ID or mark yet.
    """
    tables: dict[tuple[int, int], list[RosterLine]] = defaultdict(list)
    for line in found:
        if not line.why:
            tables[line.table].append(line)
    taken = {line.row for line in found}
    totals = {line.row for line in found if line.why == SUMMARY}
    doubts: dict[str, str] = {}
    for people in tables.values():
        doubts |= (
            dict(_totals(people, totals)) | dict(_strays(people, taken)) | dict(_pairs(people))
        )
    return [
        replace(line, why=why, doubtful=True, note="") if (why := doubts.get(line.place)) else line
        for line in found
    ]


def _strays(people: list[RosterLine], taken: set[int]) -> Iterator[tuple[str, str]]:
    """Yield each odd line's place and the reason. `taken` is the rows that are not empty."""
    serials = [line.serial for line in people if line.serial is not None]
    numbered = mostly(
        after - before == 1 or after == 1 < before for before, after in pairwise(serials)
    )
    # A count may stand in the column of the IDs.
    long_ids = mostly(len(one.reference) >= MIN_ID_CHARACTERS for one in people if one.reference)
    sure = [
        line
        for line in people
        if (numbered and line.serial is not None)
        or len(line.reference or "") >= (MIN_ID_CHARACTERS if long_ids else 1)
    ]
    typical = sure or [line for line in people if line.filled] or people
    usual = frozenset.intersection(*(line.filled for line in typical))
    common = {sign for sign, has in STRONG_SIGNS.items() if mostly(has(one.name) for one in people)}
    full_names = mostly(" " in line.name for line in typical)
    capitals = mostly(line.name.isupper() for line in typical)
    apart, places = _apart(people, usual, taken), {line.place for line in sure}
    titles = _group_titles([line for line in people if usual and not line.filled], people[0])
    for line in people:
        if line.place in places:
            continue
        signs = [s for s, has in STRONG_SIGNS.items() if s not in common and has(line.name)]
        if signs:
            yield line.place, f"This may not be a learner's name: unlike the others, it {signs[0]}"
            continue
        lacking = usual - line.filled
        at_edge = not typical[0].row < line.row < typical[-1].row
        # A learner with one name and no ID still has a class or a sex, as no total has.
        described = any(figure(line.cells[n - line.table[1]]) is None for n in line.filled & usual)
        one_word = full_names and " " not in line.name and not described
        shouts = line.name.isupper() and not capitals
        if numbered and (one_word or shouts or not line.filled or len(lacking) > 1):
            why = "it is not numbered"
        elif lacking and line.place in apart:
            why = "it stands apart, with cells left empty"
        elif line.place in titles and (one_word or " " in line.name):
            why = "it is alone in its row, above a group"
        elif one_word and at_edge and sure:
            why = "it is one word, with cells left empty"
        elif shouts and (one_word or (usual and not line.filled)):
            why = "it is in capitals"
        else:
            continue
        yield line.place, f"This may be a title or a total: unlike the others, {why}"


def _totals(people: list[RosterLine], totals: set[int]) -> Iterator[tuple[str, str]]:
    """Find last rows that sum up those above, or that lie between two known `totals`."""
    for n in range(max(len(people) - MAX_FOOTER_ROWS, MIN_SUMMED_ROWS), len(people)):
        line = people[n]
        if line.reference or line.serial is not None:
            continue
        # A learner's whole mark often is the mean. A fraction, or two at once, seldom is.
        fraction = any((figure(cell) or 0) % 1 for cell in line.cells)
        one_word = " " not in line.name and all(" " in one.name for one in people[:n])
        if fraction and summed_columns(line, people[:n]) + one_word > 1:
            yield line.place, "This may be a total: it has the mean or the sum of the rows above"
        elif {line.row - 1, line.row + 1} <= totals:
            yield line.place, "This may be a total: it lies between two"


def _group_titles(alone: list[RosterLine], first: RosterLine) -> set[str]:
    """Find titles among the names alone in their rows: one heads the list, and others are alike."""
    words = {line.place: set(words_of(line.name)) for line in alone}
    top = words.get(first.place, set())
    alike = {place for place, own in words.items() if own & top or len(own) == len(top) == 1}
    return alike if len(alike) > 1 else set()


def _apart(people: Sequence[RosterLine], usual: frozenset[int], taken: set[int]) -> set[str]:
    """Find small groups of incomplete rows that an empty row cuts off from the list."""
    runs = [[people[0]]]
    for before, line in pairwise(people):
        if not taken.issuperset(range(before.row, line.row)):
            runs.append([])
        runs[-1].append(line)
    if all(len(run) == 1 for run in runs):  # double spacing
        return set()
    short = (run for run in runs if len(run) <= MAX_FOOTER_ROWS)
    return {one.place for run in short if not any(usual <= x.filled for x in run) for one in run}


def _pairs(people: list[RosterLine]) -> Iterator[tuple[str, str]]:
    """Find lines that may be two people.

    "Amy Hart, Ben Cole" looks like "Ruiz Gil, Ana María", so the other rows decide.
    """
    halves = [(line, two) for line in people if len(two := re.split(", ?", line.written)) == 2]
    headed_column = people[0].table[0] and len(halves) > len(people) / 2
    # No full name is one word, starts with "de" or ends in an initial.
    full = re.compile(r"(?![a-z]+ [^A-Z]*[A-Z]).+ \S*\w\w")
    doubtful = [
        line for line, two in halves if all(map(full.fullmatch, two)) and not line.reference
    ]
    if not headed_column and len(doubtful) == len(halves):
        for line in doubtful:
            yield line.place, "This may be two people. If so, give each a line of their own"
