"""Measure pace and pauses, from the first word to the last."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from engine.attempt import Seconds
from engine.result import Stretch, Word
from engine.text.readings import spoken_words

# A pause is a silence between two spans of speech. Each use has its own shortest one.
# For the silence ratio: longer than a stop's closure. A higher bound would let speed hide pauses.
MIN_PAUSE: Seconds = 0.12
SHOWN_PAUSE: Seconds = 1.0  # for a result's `pauses`, where a filler counts as speech
LONG_STOP: Seconds = 1.5  # for the tips, where only words count as speech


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


def gaps(spans: Iterable[Word | Stretch]) -> Iterator[Seconds]:
    """Yield the silence before each span. It is 0 for the first, and for a word with no time."""
    reached = None
    for span in spans:
        if span.start is None or span.end is None:
            yield 0.0
        else:
            yield 0.0 if reached is None else span.start - reached
            reached = span.end


def timing(words: Sequence[Word], counted: Sequence[bool] | None = None) -> Timing:
    """Time the words. One that is not `counted` is left out, and so is the pause before it."""
    seconds, paused, count = 0.0, 0.0, 0
    for word, gap, counts in zip(words, gaps(words), counted or [True] * len(words), strict=True):
        if counts and word.start is not None and word.end is not None:
            gap = gap if count else 0.0
            seconds += gap + word.end - word.start
            paused += gap if gap >= MIN_PAUSE else 0.0
            count += len(spoken_words(word.text))
    return Timing(seconds, paused, count)


def pauses(talk: Sequence[Word | Stretch]) -> tuple[Stretch, ...]:
    """Find the pauses that a result shows. The spans of `talk` may overlap, and be in any order."""
    timed = sorted((t.start, t.end) for t in talk if t.start is not None and t.end is not None)
    reached = accumulate((end for _, end in timed), max)
    spans = [Stretch(start=start, end=end) for (start, _), end in zip(timed, reached, strict=True)]
    return tuple(
        Stretch(start=spans[place - 1].end, end=spans[place].start)
        for place, gap in enumerate(gaps(spans))
        if gap >= SHOWN_PAUSE
    )


def long_stops(words: Sequence[Word]) -> list[tuple[Seconds, Word]]:
    """Find the pauses that get a tip: each one's length, and the word before it."""
    return [
        (gap, words[place - 1])
        for place, gap in enumerate(gaps(words))
        if gap >= LONG_STOP and words[place - 1].end is not None
    ]


def total(timings: Iterable[Timing]) -> Timing:
    each = list(timings)
    return Timing(
        sum(t.seconds for t in each), sum(t.paused for t in each), sum(t.words for t in each)
    )
