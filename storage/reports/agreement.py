"""How far the model agrees with one teacher, and whether to adjust it to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import StatisticsError, correlation, fmean
from typing import Self

from engine.marks import scale
from engine.marks.adjustment import AdjustmentLine, AdjustmentTrial, MarkPair
from storage.classes.marking import GivenMark

MIN_FOR_CORRELATION = 10
HALF_STEP, FIVE_POINTS = 0.5, 5


@dataclass(frozen=True)
class Agreement:
    marks: int
    same: float  # shares of the marks
    close: float
    higher: float  # the model's, on average
    correlation: float | None

    @classmethod
    def of(cls, given: Sequence[GivenMark], kind: str, *, reading: bool) -> Self | None:
        pairs = [_as_shown(one) for one in _usable(given, reading=reading) if one.mark.kind == kind]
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
    def of(cls, given: Sequence[GivenMark], bundle_fingerprint: str) -> Self:
        own = [one for one in given if one.mark.bundle_fingerprint == bundle_fingerprint]
        usable = _usable(own, reading=False)
        pairs = [_pair(one) for one in usable if one.mark.kind != "accepted"]
        trial = AdjustmentTrial.of(pairs)
        if not (trial and trial.gains):
            return cls(pairs, trial, 0, None)
        line = AdjustmentLine.fit(pairs)
        accepted = (_pair(one) for one in usable if one.mark.kind == "accepted")
        overturned = sum(scale.level(line(p.model)) != scale.level(p.mark) for p in accepted)
        return cls(pairs, trial, overturned, line if overturned <= len(pairs) else None)


def _usable(given: Sequence[GivenMark], *, reading: bool) -> list[GivenMark]:
    return [g for g in given if g.reading == reading and None not in (g.mark.value, g.mark.model)]


def _pair(one: GivenMark) -> MarkPair:
    """There is no mark below A1's, so a score below that agrees with it."""
    model, mark = one.mark.model or 0, one.mark.value or 0
    return MarkPair(one.learner_id, max(model, scale.HALF_STEPS[0]), mark)


def _as_shown(one: GivenMark) -> tuple[float, float]:
    """The model's and the teacher's. "B2+ or above" agrees with any mark from B2+ up."""
    level, mark = one.mark.model_level, one.mark.value or 0
    if level is None:
        return round(one.mark.model or 0), mark
    step = scale.half_step(level)
    return max(step, mark) if level.endswith("or above") else step, mark


def _pcc(pairs: Sequence[tuple[float, float]]) -> float | None:
    try:
        return correlation(*zip(*pairs, strict=True)) if len(pairs) >= MIN_FOR_CORRELATION else None
    except StatisticsError:  # all alike
        return None
