"""Measure pace and pauses, from the first word to the last."""

import math
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import TypeVar

from engine.attempt import Seconds
from engine.fluency.counts import FluencyCounts
from engine.result import AnswerResult, Stretch, Word
from engine.text.readings import spoken_words

# A pause is a silence between two spans of speech. Each use has its own shortest one.
# For the silence ratio: longer than a stop's closure. A higher bound would let speed hide pauses.
MIN_PAUSE: Seconds = 0.12
SHOWN_PAUSE: Seconds = 1.0  # for a result's `pauses`, where a filler counts as speech
LONG_STOP: Seconds = 1.5  # for the tips, where only words count as speech

Span = TypeVar("Span", Word, Stretch)


@dataclass(frozen=True)
class Timing:
    seconds: Seconds = 0.0
    paused: Seconds = 0.0
    words: int = 0
    counts: FluencyCounts = field(default_factory=FluencyCounts)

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


def interruptions(words: Sequence[Word], left_out: Sequence[Stretch]) -> list[int]:
    """Find the places of the words that follow a left-out stretch. The words must have times."""
    middles = [_middle(word) for word in words] if left_out else []
    return sorted({bisect(middles, _middle(stretch)) for stretch in left_out})


def uninterrupted(words: Sequence[Word], left_out: Sequence[Stretch]) -> list[Sequence[Word]]:
    """Split the words at each left-out stretch, so that its gap is in no figure."""
    edges = pairwise([0, *interruptions(words, left_out), len(words)])
    return [words[start:end] for start, end in edges if start < end]


def learners_words(answer: AnswerResult) -> list[Sequence[Word]]:
    """The same for a stored answer, which also has the words that were not said or not theirs."""
    said = [word for word in answer.words if word.start is not None and not word.other_voice]
    return uninterrupted(outside(said, answer.left_out), answer.left_out)


def outside(spans: Iterable[Span], left_out: Sequence[Stretch]) -> list[Span]:
    return [s for s in spans if not any(out.start <= _middle(s) <= out.end for out in left_out)]


def interrupted_gaps(words: Sequence[Word], left_out: Sequence[Stretch]) -> list[Stretch]:
    """Widen each left-out stretch to the words on either side of it."""
    ends = [0.0, *(word.end or 0 for word in words)]
    starts = [*(word.start or 0 for word in words), math.inf]
    return [Stretch(start=ends[n], end=starts[n]) for n in interruptions(words, left_out)]


def timing(
    words: Sequence[Word], counted: Sequence[bool] | None = None, left_out: Sequence[Stretch] = ()
) -> Timing:
    """Time the words. One that is not `counted` is left out, and so is the pause before it.

    A gap that holds a `left_out` stretch has no length.
    """
    seconds, paused, count = 0.0, 0.0, 0
    interrupted = interruptions(words, left_out)
    each = zip(words, gaps(words), counted or [True] * len(words), strict=True)
    for place, (word, gap, counts) in enumerate(each):
        if counts and word.start is not None and word.end is not None:
            gap = gap if count and place not in interrupted else 0.0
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
        sum(t.seconds for t in each),
        sum(t.paused for t in each),
        sum(t.words for t in each),
        sum((t.counts for t in each), FluencyCounts()),
    )


def _middle(span: Word | Stretch) -> Seconds:
    return ((span.start or 0) + (span.end or 0)) / 2
