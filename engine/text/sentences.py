"""Split a transcript into sentences or clauses. It may have no punctuation."""

from collections.abc import Sequence

OPENERS = frozenset("and but so then after before next finally when once where which".split())
MIN_CLAUSE, MAX_CLAUSE = 5, 14
LONG_SENTENCE, MAX_SENTENCE = 25, 40


def sentences(words: Sequence[str]) -> list[slice]:
    return _split(words, LONG_SENTENCE, MAX_SENTENCE)


def clauses(words: Sequence[str]) -> list[slice]:
    return _split(words, MIN_CLAUSE, MAX_CLAUSE)


def _split(words: Sequence[str], enough: int, most: int) -> list[slice]:
    """Cut at each full stop and, after `enough` words, at a comma or a linking word."""
    starts = [0]
    for place in range(1, len(words)):
        mark, length = words[place - 1].rstrip("\"'”’)")[-1:], place - starts[-1]
        may_end = mark in (",", ";") or words[place].lower().strip(",") in OPENERS
        if mark in (".", "?", "!") or length >= (enough if may_end else most):
            starts.append(place)
    ends = [*starts[1:], len(words)]
    return [slice(start, end) for start, end in zip(starts, ends, strict=True) if end > start]
