"""Find the words that a correction changes."""

from difflib import SequenceMatcher

from engine.result import Correction

Marked = list[tuple[str, bool]]


def edits(correction: Correction) -> list[tuple[range, range]]:
    """Of the words said, and of the better ones that take their place."""
    said, better = correction.said.lower().split(), correction.better.lower().split()
    changes = SequenceMatcher(None, said, better).get_opcodes()
    return [(range(a, b), range(c, d)) for change, a, b, c, d in changes if change != "equal"]


def differences(correction: Correction) -> tuple[Marked, Marked]:
    """The words said and the better ones, each with whether the other side lacks it."""
    changes = edits(correction)
    said, better = (
        [(word, any(n in edit[side] for edit in changes)) for n, word in enumerate(text.split())]
        for side, text in enumerate((correction.said, correction.better))
    )
    return said, better
