"""Where a learner stands over several attempts: their level, their reading and their sounds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self, TypeVar

from engine.feedback.pronunciation import by_sound, worst_first
from engine.feedback.wording import names
from engine.marks.scale import ASPECTS, on_scale
from engine.result import Assessment
from storage.attempts.saved_attempt import SavedAttempt

ROLLING = 5  # attempts behind a level
RECENT = 30  # attempts behind the hard sounds, so that a sound that is mended drops out
MIN_WRONG, MIN_WRONG_SHARE = 3, 0.1  # a common sound gathers a few false alarms
MAX_HARD_SOUNDS = 5


@dataclass(frozen=True)
class MeanLevel:
    score: float
    range: tuple[float, float]
    delivery: float | None  # None where only a teacher gave a level
    content: float | None
    marks: int = 0  # of the levels behind it

    @classmethod
    def of(cls, attempts: Iterable[SavedAttempt]) -> Self | None:
        """The range is not narrowed: much of it is for assumptions that every attempt shares."""
        counted = [(attempt.mark, result) for attempt in attempts if (result := attempt.counted)]
        if not counted:
            return None
        score, low, high, delivery, content = (
            _mean(each) for each in zip(*(_figures(result) for _, result in counted), strict=True)
        )
        marks = sum(mark is not None for mark, _ in counted)
        return cls(score or 0, (low or 0, high or 0), delivery, content, marks)


@dataclass(frozen=True)
class SoundCount:
    name: str  # as in sounds.toml
    said: int
    wrong: int
    words: tuple[str, ...]  # where it was worst


AnySound = TypeVar("AnySound", bound=SoundCount)


def rolling(attempts: Sequence[SavedAttempt]) -> list[tuple[SavedAttempt, MeanLevel]]:
    """Each attempt that counts, oldest first, with the level of it and the few before it."""
    counted = sorted((a for a in attempts if a.has_level), key=lambda a: a.created_at)
    return [
        (attempt, level)
        for end, attempt in enumerate(counted, 1)
        if (level := MeanLevel.of(counted[max(end - ROLLING, 0) : end]))
    ]


def reading(attempts: Iterable[SavedAttempt]) -> dict[str, float]:
    """The mean rating of the sentences read, by aspect; empty if there were none."""
    read = [answer for attempt in attempts for answer in attempt.readings.values()]
    return {a: fmean(getattr(answer, a).score for answer in read) for a in ASPECTS if read}


def sounds(attempts: Iterable[SavedAttempt]) -> dict[str, SoundCount]:
    words = (w for attempt in attempts for answer in attempt.judged.values() for w in answer.words)
    found = {}
    for name, each in by_sound(words).items():
        wrong = [word for word, _ in worst_first(each)]
        found[name] = SoundCount(name, len(each), len(wrong), names(wrong))
    return found


def hard_sounds(attempts: Iterable[SavedAttempt]) -> list[SoundCount]:
    return hardest(sounds(attempts).values(), MIN_WRONG_SHARE)


def hardest(each: Iterable[AnySound], min_share: float) -> list[AnySound]:
    """By how often and by what share: a count alone would only list the commonest sounds."""
    often = (sound for sound in each if sound.wrong >= max(MIN_WRONG, min_share * sound.said))
    return sorted(often, key=lambda sound: -(sound.wrong**2) / sound.said)[:MAX_HARD_SOUNDS]


def _figures(result: Assessment) -> list[float | None]:
    return [result.score, *(result.range or (None, None)), result.delivery, result.content]


def _mean(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return on_scale(fmean(known)) if known else None
