"""Tell a gradebook's totals and averages from learners with names like Max or Count."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from ui.files.rosters.line import RosterLine
from ui.files.rosters.read_columns import MIN_ID_CHARACTERS
from ui.files.rosters.vocabulary import listed, plain, words_of

SUMMARY = "A total or a note, not a person"
SHORT_WORD_CHARACTERS = 4
ROUNDING = 0.051  # a mean is often shown to one place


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
            or (all_have_two_words and summed_columns(line, people, len(people)))
        ):
            yield replace(line, why=SUMMARY)
        else:
            yield replace(line, why="This may be a person or a total", doubtful=True)


def _summary_words(name: str) -> bool:
    words = set(words_of(name)) - listed("summaries", "with_these")
    known = listed("summaries", "certain") | listed("summaries", "or_names")
    return (bool(words) and words <= known) or plain(name) in listed("summaries", "certain")


def summed_columns(line: RosterLine, people: Sequence[RosterLine], *counts: int) -> int:
    """Count the line's figures that are their column's sum or mean, or one of `counts`."""
    found = 0
    for column, cell in enumerate(line.cells):
        if own := figure(cell):
            cells = (one.cells[column] for one in people if column < len(one.cells))
            above = [value for value in map(figure, cells) if value is not None]
            summaries = [*counts, *([sum(above), fmean(above)] if above else [])]
            found += any(abs(own - one) < ROUNDING for one in summaries)
    return found


def figure(cell: str) -> float | None:
    number = re.fullmatch(r"(\d+(?:[.,]\d+)?) ?%?", cell)
    return float(number[1].replace(",", ".")) if number else None
