"""Which words of a correction differ."""

from rapidfuzz.distance import Indel

from engine.result import Correction

Marked = list[tuple[str, bool]]


def differences(correction: Correction) -> tuple[Marked, Marked]:
    """The words said and the better ones, each with whether the other side lacks it."""
    said, better = correction.said.split(), correction.better.split()
    edits = Indel.editops(correction.said.lower().split(), correction.better.lower().split())
    gone = {edit.src_pos for edit in edits if edit.tag == "delete"}
    new = {edit.dest_pos for edit in edits if edit.tag == "insert"}
    return (
        [(word, n in gone) for n, word in enumerate(said)],
        [(word, n in new) for n, word in enumerate(better)],
    )
