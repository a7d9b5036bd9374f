"""Whether a second try differs from the first by more than chance would make it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from engine.marks.scale import ASPECTS
from engine.result import Word
from storage.attempts.saved_attempt import SavedAttempt

# Nine times in ten, two samples of one speaker differ by less: `python -m benchmarks.retest`.
LEVEL_NOISE = {"score": 0.45, "delivery": 0.35, "content": 0.8}
MEASURED_WORDS = 60  # about as many as those samples had; fewer are noisier
SENTENCE_NOISE = {"accuracy": 1.8, "fluency": 1.2, "prosody": 1.1}  # of one sentence
WORD_NOISE = 2.2


@dataclass(frozen=True)
class Change:
    measure: str
    before: float
    now: float
    noise: float

    @property
    def direction(self) -> int:
        """0 for about the same."""
        gain = round(self.now - self.before, 2)
        return (gain > self.noise) - (gain < -self.noise)


def changes(before: SavedAttempt, now: SavedAttempt) -> list[Change]:
    """Nothing where either has no result that counts, or where its teacher has the last word."""
    if any(attempt.mark or attempt.hidden for attempt in (before, now)):
        return []
    if before.has_level and now.has_level:
        wider = widening(_words(before), _words(now))
        return [
            Change(side, getattr(before.result, side), getattr(now.result, side), noise * wider)
            for side, noise in LEVEL_NOISE.items()
        ]
    return list(_in_reading(before, now))


def widening(*words: float) -> float:
    """Of the noise between levels, for attempts of these lengths."""
    return math.sqrt(max(fmean(MEASURED_WORDS / max(count, 1) for count in words), 1))


def in_word(before: Word, now: Word) -> Change:
    return Change("word", before.score or 0, now.score or 0, WORD_NOISE)


def _words(attempt: SavedAttempt) -> int:
    return sum(len(answer.words) for answer in attempt.judged.values())


def _in_reading(before: SavedAttempt, now: SavedAttempt) -> Iterator[Change]:
    """Over the sentences that were read both times."""
    earlier, later = before.readings, now.readings
    if both := earlier.keys() & later.keys():
        for aspect in ASPECTS:
            old, new = (fmean(getattr(a[n], aspect).score for n in both) for a in (earlier, later))
            yield Change(aspect, old, new, SENTENCE_NOISE[aspect] / math.sqrt(len(both)))
