"""Measure corrections beyond JLE: other learners, natives, and model-written textbook cases."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from engine.text.readings import plain
from train.corpora import conversations, written
from train.grammar.tags import edits
from train.grammar.texts import if_there
from train.metrics import Observation
from train.progress import progress

Corrected = Callable[[str], str]
Observations = Iterator[tuple[str, list[Observation]]]  # each with its speaker

SHORT_FORMS = {"can't": "cannot", "won't": "will not", "n't": " not", "'m": " am", "'re": " are"}
SHORT_FORMS |= {"'ve": " have", "'ll": " will", "it's": "it is"}


def observations(corrected: Corrected, data: Path, split: str) -> Observations:
    """A corpus that is not in `data` is left out."""
    for one in progress(if_there(lambda: conversations.eracond(data, split)), "ErAConD"):
        yield (
            one.speaker,
            list(_agreement("eracond", one.said, corrected(one.said), [one.corrected])),
        )
    for one in progress(if_there(lambda: conversations.native_talk(data, split)), "Natives"):
        changes = len(edits(one.said, corrected(one.said)))
        each = (("native_changes", 1000.0 * (n < changes)) for n in range(len(one.said.split())))
        yield one.speaker, list(each)
    for row in progress(if_there(lambda: conversations.jfleg(data)) * (split == "test"), "JFLEG"):
        said, *right = map(_untokenised, (row.said, *row.corrected))
        yield said, list(_agreement("jfleg", said, corrected(said), right))
    yield from _textbook(corrected, split)


def _textbook(corrected: Corrected, split: str) -> Observations:
    for case in progress(written.textbook(split), "Textbook cases"):
        ours = corrected(case.said)
        is_changed, is_mended = ours != case.said, _in_full(ours) in map(_in_full, case.right)
        if case.right:
            still_wrong = is_changed and not is_mended
            yield case.said, [("textbook_mended", is_mended), ("textbook_still_wrong", still_wrong)]
        else:
            yield case.said, [("textbook_correct_changed", is_changed)]


def _agreement(name: str, said: str, ours: str, right: Sequence[str]) -> Iterator[Observation]:
    """Compare edits of words with the nearest rewriting's: with apostrophes, and without."""
    for prefix, read in ((name, str), (f"{name}_no_apostrophes", _without_apostrophes)):
        made = edits(read(said), read(ours))
        each = [edits(read(said), read(one)) for one in right]
        theirs = max(each, key=lambda own: (len(own & made), -len(own)))
        yield from ((f"{prefix}_precision", edit in theirs) for edit in made)
        yield from ((f"{prefix}_recall", edit in made) for edit in theirs)


def _without_apostrophes(text: str) -> str:
    return plain(text).replace("'", "")


def _untokenised(text: str) -> str:
    return re.sub(r" (?=[,.?!;:]|n't\b|'(s|m|d|re|ve|ll)\b)", "", text.strip())


def _in_full(text: str) -> list[str]:
    text = plain(text)
    for short, full in SHORT_FORMS.items():
        text = text.replace(short, full)
    return re.findall(r"[\w']+", text)
