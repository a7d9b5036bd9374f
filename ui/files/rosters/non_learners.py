"""Find the rows of a roster that are not learners: staff, former learners, totals and titles."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import fmean

from engine.files.spreadsheet import Rows
from ui.files.rosters.line import RosterLine
from ui.files.rosters.read_columns import MIN_ID_CHARACTERS, NAME_KINDS, SAMPLE_ROWS, kinds
from ui.files.rosters.vocabulary import listed, mentions, mostly, plain, words_of

SUMMARY = "A total or a note, not a person"
SHORT_WORD_CHARACTERS = 4
ROUNDING = 0.051  # a mean is often shown to one place
MAX_FOOTER_ROWS = 4  # more, after an empty row, are another group of learners
MIN_SUMMED_ROWS = 3
# What gives a row away, unless most of the names are so.
STRONG_SIGNS: dict[str, Callable[[str], object]] = {
    "has a figure or a sign in it": re.compile(r"[\d%*=#<>]|__|\.\.\.|…").search,
    "reads like a phrase": lambda name: name[0].isupper() and name.split()[-1].islower(),
    "has a word that is no name": lambda name: mentions(name, "not_names"),
    "starts with a title": lambda name: " " in name and mentions(name.split()[0], "honorifics"),
}


def membership(
    headings: Sequence[str], rows: Rows
) -> Callable[[list[str], RosterLine], RosterLine | None]:
    """Make a check that gives a line back as passed over, or None if it is a learner's.

    It finds staff, relatives and former learners by the Role and Status columns.
    """
    learners = listed("headings", "learner") | listed("members", "learners")
    others = listed("members", "staff") | listed("words", "relatives")
    current, former = listed("members", "current"), listed("members", "former")
    roles, statuses, remarks = [], {}, []
    for n, cell in enumerate(headings):
        values = {plain(row[n]) for row in rows[:SAMPLE_ROWS] if n < len(row)}
        if kinds([cell]) & NAME_KINDS:
            continue
        if kinds([cell]) == {"role"} or (values & learners and values & listed("members", "staff")):
            roles.append(n)
        elif plain(cell) in listed("members", "status"):
            statuses[n] = bool(values & current)  # otherwise it may be of fees, or of attendance
        else:
            remarks.append(n)

    def judge(row: list[str], line: RosterLine) -> RosterLine | None:
        for n in sorted(line.filled):
            word, about = plain(row[n]), f"“{row[n]}”"
            if n in roles and word in others:
                return replace(line, why="Their role is not a learner's")
            if (
                n in roles
                and word
                and learners.isdisjoint(map(plain, [word, *re.split("[,;]", row[n])]))
            ):
                return replace(line, why=f"The role {about} may not be a learner's", doubtful=True)
            if n in statuses and word in former:
                return replace(line, why=f"Their status is {about}")
            if (statuses.get(n) and word and word not in current) or (
                n in remarks and word in former
            ):
                return replace(
                    line, why=f"{about} may mean that they are not in the class", doubtful=True
                )
        return None

    return judge


def is_summary(name: str, reference: str | None) -> bool:
    """Whether it is a total, whatever the other rows say. "Min Do" may well be a name."""
    if not _summary_words(name):
        return False
    words = words_of(name)
    if listed("summaries", "certain").intersection([*words, plain(name)]):
        return len(reference or "") < MIN_ID_CHARACTERS  # a count may stand in the ID's column
    phrase = len(words) > 1 and max(map(len, words)) > SHORT_WORD_CHARACTERS
    return not reference and (phrase or bool(re.search(r"[\d:=]", name)))


def without_summaries(found: list[RosterLine]) -> list[RosterLine]:
    """Pass over totals and averages, but not learners with names like Max or Count.

    A total lies above or below all the people, and has figures in or beside it.
    """
    places = [n for n, line in enumerate(found) if not (line.why or _summary_words(line.name))]
    if not places:
        return found
    start, end = places[0], places[-1] + 1
    people = [found[n] for n in places]
    return [*_judged(found[:start], people), *found[start:end], *_judged(found[end:], people)]


def _judged(edge: list[RosterLine], people: list[RosterLine]) -> Iterator[RosterLine]:
    figures = any(re.search(r"\d", cell) for line in edge for cell in line.cells)
    among_summaries = any(line.why == SUMMARY for line in edge)
    all_have_ids = all(line.reference for line in people)
    all_have_both_parts = all(line.whole for line in people)
    all_have_two_words = all(" " in line.name for line in people)
    for line in edge:
        has_id = line.reference not in (None, str(len(people)))
        if line.why:
            yield line
        elif not figures or has_id or " " in line.name:
            yield replace(line, note="Taken as a person, not a total")
        elif (
            among_summaries
            or (all_have_ids and not line.reference)
            or (all_have_both_parts and not line.whole)
            or (all_have_two_words and _summed_columns(line, people, len(people)))
        ):
            yield replace(line, why=SUMMARY)
        else:
            yield replace(line, why="This may be a person or a total", doubtful=True)


def _summary_words(name: str) -> bool:
    words = set(words_of(name)) - listed("summaries", "with_these")
    known = listed("summaries", "certain") | listed("summaries", "or_names")
    return (bool(words) and words <= known) or plain(name) in listed("summaries", "certain")


def _summed_columns(line: RosterLine, people: Sequence[RosterLine], *counts: int) -> int:
    """Count the line's figures that are their column's sum or mean, or one of `counts`."""
    found = 0
    for column, cell in enumerate(line.cells):
        if own := _figure(cell):
            cells = (one.cells[column] for one in people if column < len(one.cells))
            above = [value for value in map(_figure, cells) if value is not None]
            summaries = [*counts, *([sum(above), fmean(above)] if above else [])]
            found += any(abs(own - one) < ROUNDING for one in summaries)
    return found


def _figure(cell: str) -> float | None:
    number = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?%?", cell)
    return float(number[1].replace(",", ".")) if number else None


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
        described = any(_figure(line.cells[n - line.table[1]]) is None for n in line.filled & usual)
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
        fraction = any((_figure(cell) or 0) % 1 for cell in line.cells)
        one_word = " " not in line.name and all(" " in one.name for one in people[:n])
        if fraction and _summed_columns(line, people[:n]) + one_word > 1:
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
