"""Summarise a learner's recent attempts: their level, their reading and their sounds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from engine.feedback.sound_counts import SoundCount, count_sounds, hardest
from engine.marks.scale import ASPECTS, on_scale
from engine.result import Assessment
from storage.attempts.saved_attempt import SavedAttempt

ROLLING = 5  # attempts behind a level
RECENT = 30  # attempts behind the hard sounds, so that a sound that is mended drops out
MIN_WRONG_SHARE = 0.1  # of the times that a hard sound was said


@dataclass(frozen=True)
class MeanLevel:
    score: float
    range: tuple[float, float]
    delivery: float | None  # None where only a teacher gave a level
    content: float | None
    marks: int = 0  # of the levels behind it

    @classmethod
    def of(cls, attempts: Iterable[SavedAttempt]) -> Self | None:
        """Average the attempts that count. None if there are none.

        The range is not narrowed: much of it is for assumptions that every attempt shares.
        """
        counted = [(attempt.mark, result) for attempt in attempts if (result := attempt.counted)]
        if not counted:
            return None
        score, low, high, delivery, content = (
            _mean(each) for each in zip(*(_figures(result) for _, result in counted), strict=True)
        )
        marks = sum(mark is not None for mark, _ in counted)
        return cls(score or 0, (low or 0, high or 0), delivery, content, marks)


def rolling(attempts: Sequence[SavedAttempt]) -> list[tuple[SavedAttempt, MeanLevel]]:
    """Pair each attempt that counts, oldest first, with the mean of it and the few before."""
    counted = sorted((a for a in attempts if a.has_level), key=lambda a: a.created_at)
    return [
        (attempt, level)
        for end, attempt in enumerate(counted, 1)
        if (level := MeanLevel.of(counted[max(end - ROLLING, 0) : end]))
    ]


def rolling_by_part(
    attempts: Sequence[SavedAttempt],
) -> dict[int, list[tuple[SavedAttempt, MeanLevel]]]:
    """`rolling` for each part that has a level, in the order of the parts."""
    parts = sorted({attempt.task.part for attempt in attempts if attempt.has_level})
    return {part: rolling([a for a in attempts if a.task.part == part]) for part in parts}


def recent_reading(newest_first: Iterable[SavedAttempt]) -> dict[str, float]:
    """`reading` over the last few read-aloud attempts."""
    return reading([attempt for attempt in newest_first if attempt.readings][:ROLLING])


def reading(attempts: Iterable[SavedAttempt]) -> dict[str, float]:
    """The mean rating of the sentences read, by aspect; empty if there were none."""
    read = [answer for attempt in attempts for answer in attempt.readings.values()]
    return {a: fmean(getattr(answer, a).score for answer in read) for a in ASPECTS if read}


def sounds(attempts: Iterable[SavedAttempt]) -> dict[str, SoundCount]:
    return count_sounds(answer for attempt in attempts for answer in attempt.judged.values())


def hard_sounds(attempts: Iterable[SavedAttempt]) -> list[SoundCount]:
    return hardest(sounds(attempts).values(), MIN_WRONG_SHARE)


def _figures(result: Assessment) -> list[float | None]:
    return [result.score, *(result.range or (None, None)), result.delivery, result.content]


def _mean(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return on_scale(fmean(known)) if known else None
