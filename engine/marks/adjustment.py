"""Move the model's levels towards one teacher's marks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy

from engine.marks import scale
from engine.result import Assessment, Criterion, Record

MIN_MARKS, MIN_LEARNERS = 25, 8
SLOPES = (0.5, 1.5)
STIFFNESS = 2.0  # holds the slope near 1 for a class that is all of one level
MIN_GAIN = 0.05  # in RMSE; a tenth of a half step
CHANCE = 0.05


@dataclass(frozen=True)
class MarkPair:
    learner: str
    model: float
    mark: float


class AdjustmentLine(Record):
    """A straight line between the lowest and highest marked scores, and a shift beyond them."""

    scores: tuple[float, float]
    shifts: tuple[float, float]

    @classmethod
    def fit(cls, pairs: Sequence[MarkPair]) -> Self:
        model, marks = np.array([(pair.model, pair.mark) for pair in pairs]).T
        centred, shifts = model - model.mean(), marks - model
        tilt = np.clip(centred @ shifts / (centred @ centred + STIFFNESS), *np.subtract(SLOPES, 1))
        ends = np.array([model.min(), model.max()])
        moved = shifts.mean() + tilt * (ends - model.mean())
        return cls(scores=ends.tolist(), shifts=moved.round(3).tolist())

    def __call__(self, score: float) -> float:
        return scale.on_scale(score + np.interp(score, self.scores, self.shifts))


class Adjustment(Record):
    line: AdjustmentLine
    bundle_fingerprint: str  # another bundle's scores need another line
    ceiling: float | None
    teacher: str  # their name

    def level(self, score: float) -> str:
        """Name the adjusted level of an unadjusted score."""
        if self.ceiling is not None and score >= self.ceiling:
            return f"{scale.level(self.line(self.ceiling))} or above"
        return scale.level(self.line(score))

    def of(self, result: Assessment) -> Assessment:
        if result.score is None or result.range is None:
            return result
        sides = {side: getattr(result, side) for side in ("score", "delivery", "content")}
        criteria = {name: self._criterion(one) for name, one in result.criteria or () if one}
        return result.but(
            **{side: value and self.line(value) for side, value in sides.items()},
            level=self.level(result.score),
            range=tuple(map(self.line, result.range)),
            contribution=None,
            criteria=result.criteria and result.criteria.but(**criteria),
        )

    def _criterion(self, criterion: Criterion) -> Criterion:
        """Advice that names a level is dropped, if the learner is now at another."""
        score, advice = self.line(criterion.score), criterion.next_level
        moved = scale.level(score)[:2] != scale.level(criterion.score)[:2]
        is_stale = moved and re.search(r"\b[ABC][12]\b", advice or "")
        return criterion.but(score=score, next_level=None if is_stale else advice)


@dataclass(frozen=True)
class AdjustmentTrial:
    """A test of adjusting: each learner's marks are predicted from the other learners'."""

    before: float  # RMSE
    after: float
    chance: float  # of so large a gain where there is none

    @classmethod
    def of(cls, pairs: Sequence[MarkPair]) -> Self | None:
        """Run the test. None if there are too few marks or learners."""
        learners = {pair.learner for pair in pairs}
        if len(pairs) < MIN_MARKS or len(learners) < MIN_LEARNERS:
            return None
        errors = np.array([_squared_errors(pairs, learner) for learner in learners])
        before, after = np.sqrt(errors.sum(axis=0) / len(pairs))
        gains = errors[:, 0] - errors[:, 1]
        surety = gains.mean() / max(gains.std(ddof=1) / np.sqrt(len(gains)), 1e-9)
        return cls(float(before), float(after), float(scipy.special.stdtr(len(gains) - 1, -surety)))

    @property
    def gains(self) -> bool:
        return self.before - self.after >= MIN_GAIN and self.chance < CHANCE


def _squared_errors(pairs: Sequence[MarkPair], learner: str) -> tuple[float, float]:
    line = AdjustmentLine.fit([pair for pair in pairs if pair.learner != learner])
    own = [pair for pair in pairs if pair.learner == learner]
    return (
        sum((pair.model - pair.mark) ** 2 for pair in own),
        sum((line(pair.model) - pair.mark) ** 2 for pair in own),
    )
