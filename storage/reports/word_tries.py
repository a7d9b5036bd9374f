"""Follow a learner's tries at saying one word of an answer again."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.feedback.findings import WELL
from engine.feedback.wording import name
from engine.formats.heads import RetestNoise
from engine.marks import change
from engine.marks.change import Change
from engine.result import Word
from storage.attempts.saved_attempt import SavedAttempt

SHOWN = 3


@dataclass(frozen=True)
class WordTry:
    number: int
    attempt: SavedAttempt
    word: Word | None  # None until it is scored, or if it could not be
    change: Change | None  # from the word in the answer


def key(word: Word) -> str:
    """The text that a try at this word is given to read. It also identifies those tries."""
    return name(word).lower()


def latest(word: Word, tries: Sequence[SavedAttempt], noise: RetestNoise) -> list[WordTry]:
    """List the latest few tries at this word, newest first."""
    own = [attempt for attempt in tries if attempt.task.title == key(word)]
    found = [
        WordTry(number, attempt, said, change.in_word(word, said, noise) if said else None)
        for number, (attempt, said) in enumerate(zip(own, map(_said, own), strict=True), 1)
    ]
    return found[::-1][:SHOWN]


def said_well(tries: Sequence[SavedAttempt]) -> set[str]:
    """The keys of the words that were said well at the last try."""
    last = {attempt.task.title: said for attempt in tries if (said := _said(attempt))}
    return {text for text, said in last.items() if said.label in WELL}


def _said(attempt: SavedAttempt) -> Word | None:
    words = (word for answer in attempt.judged.values() for word in answer.words)
    return next((word for word in words if word.issue != "inserted"), None)
