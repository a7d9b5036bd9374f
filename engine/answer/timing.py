"""Pace and pauses, measured from the first word to the last."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from engine.attempt import Seconds
from engine.result import Word
from engine.text.readings import spoken_words

MIN_PAUSE: Seconds = (
    0.12  # longer than a stop's closure; a higher bound would let speed hide pauses
)


@dataclass(frozen=True)
class Timing:
    seconds: Seconds = 0.0
    paused: Seconds = 0.0
    words: int = 0

    @property
    def talking(self) -> Seconds:
        return self.seconds - self.paused

    @property
    def words_per_second(self) -> float:
        return self.words / self.seconds if self.seconds else 0.0

    @property
    def silence_ratio(self) -> float:
        return self.paused / self.seconds if self.seconds else 0.0


def timing(words: Sequence[Word], counted: Sequence[bool] | None = None) -> Timing:
    """A word that is not `counted` is left out, and so is the pause before it."""
    seconds, paused, count, before = 0.0, 0.0, 0, None
    for word, counts in zip(words, counted or [True] * len(words), strict=True):
        if word.start is None or word.end is None:
            continue
        if counts:
            gap = word.start - before if before is not None and count else 0.0
            seconds += gap + word.end - word.start
            paused += gap if gap >= MIN_PAUSE else 0.0
            count += len(spoken_words(word.text))
        before = word.end
    return Timing(seconds, paused, count)


def total(timings: Iterable[Timing]) -> Timing:
    each = list(timings)
    return Timing(
        sum(t.seconds for t in each), sum(t.paused for t in each), sum(t.words for t in each)
    )
