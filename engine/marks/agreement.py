"""Measure how far the model agrees with one teacher, and decide whether to adjust it to them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

from engine.marks import scale
from engine.marks.adjustment import AdjustmentLine, AdjustmentTrial, MarkPair
from engine.marks.statistics import pcc

MIN_FOR_CORRELATION = 10
HALF_STEP, FIVE_POINTS = 0.5, 5


@dataclass(frozen=True)
class Agreement:
    marks: int
    same: float  # these two are shares of the marks
    close: float
    higher: float  # how far the model is above the teacher, on average
    correlation: float | None

    @classmethod
    def of(cls, pairs: Sequence[tuple[float, float]], *, reading: bool) -> Self | None:
        """Each pair is from `as_shown`. None if there are none."""
        if not pairs:
            return None
        gaps = [model - mark for model, mark in pairs]
        close = fmean(abs(gap) <= (FIVE_POINTS if reading else HALF_STEP) for gap in gaps)
        return cls(len(gaps), fmean(gap == 0 for gap in gaps), close, fmean(gaps), _pcc(pairs))


@dataclass(frozen=True)
class AdjustmentProposal:
    pairs: list[MarkPair]
    trial: AdjustmentTrial | None
    # A teacher who changes only the wrong levels leaves marks that all disagree with the model.
    overturned: int  # accepted levels that the line would move
    line: AdjustmentLine | None  # None unless it may be used

    @classmethod
    def of(cls, pairs: list[MarkPair], accepted: Sequence[MarkPair]) -> Self:
        """Fit a line to the teacher's own marks, and check it against the levels they accepted."""
        trial = AdjustmentTrial.of(pairs)
        if not (trial and trial.gains):
            return cls(pairs, trial, 0, None)
        line = AdjustmentLine.fit(pairs)
        overturned = sum(scale.level(line(p.model)) != scale.level(p.mark) for p in accepted)
        return cls(pairs, trial, overturned, line if overturned <= len(pairs) else None)


def mark_pair(learner: str, model: float, mark: float) -> MarkPair:
    """There is no mark below A1, so a lower score from the model counts as A1."""
    return MarkPair(learner, max(model, scale.HALF_STEPS[0]), mark)


def as_shown(model: float, model_level: str | None, mark: float) -> tuple[float, float]:
    """Pair the model's figure, rounded as the teacher saw it, with the teacher's mark.

    "B2+ or above" agrees with any mark from B2+ up. A reading has a percentage and no level.
    """
    if model_level is None:
        return round(model), mark
    step = scale.half_step(model_level)
    return max(step, mark) if model_level.endswith("or above") else step, mark


def _pcc(pairs: Sequence[tuple[float, float]]) -> float | None:
    found = pcc(*zip(*pairs, strict=True)) if len(pairs) >= MIN_FOR_CORRELATION else math.nan
    return None if math.isnan(found) else found
