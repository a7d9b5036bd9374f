"""Decide whether a second try differs from the first by more than chance."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from engine.formats.heads import RetestNoise
from engine.marks.scale import ASPECTS
from engine.result import AnswerResult, Assessment, Word

LEVEL_MEASURES = ("score", "delivery", "content")
MARK_NOISE = 0.5  # two marks a half step apart may be either side of one line


@dataclass(frozen=True)
class Change:
    measure: str
    before: float
    now: float
    noise: float

    @property
    def direction(self) -> int:
        """1 for better, -1 for lower, and 0 for a difference within the noise."""
        gain = round(self.now - self.before, 2)
        return (gain > self.noise) - (gain < -self.noise)


def in_level(before: Assessment, now: Assessment, noise: RetestNoise) -> list[Change]:
    """Compare the score, delivery and content of two results."""
    factor = short_answer_factor(map(_word_count, (before, now)), noise)
    return [
        Change(name, getattr(before, name), getattr(now, name), getattr(noise, name) * factor)
        for name in LEVEL_MEASURES
    ]


def in_reading(
    before: Mapping[int, AnswerResult], now: Mapping[int, AnswerResult], noise: RetestNoise
) -> list[Change]:
    """Compare the sentences that were read both times. The keys are their positions."""
    both = before.keys() & now.keys()
    changes = []
    for aspect in ASPECTS if both else ():
        old, new = (fmean(getattr(read[n], aspect).score for n in both) for read in (before, now))
        changes.append(Change(aspect, old, new, getattr(noise, aspect) / math.sqrt(len(both))))
    return changes


def in_word(before: Word, now: Word, noise: RetestNoise) -> Change:
    return Change("word", before.score or 0, now.score or 0, noise.word)


def short_answer_factor(word_counts: Iterable[int], noise: RetestNoise) -> float:
    """How many times noisier attempts of these lengths are than the measured ones. At least 1."""
    return math.sqrt(max(fmean(noise.measured_words / max(n, 1) for n in word_counts), 1))


def _word_count(result: Assessment) -> int:
    return sum(len(answer.learner_words) for answer in result.answers if answer.is_judged)
