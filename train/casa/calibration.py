"""Fit the calibration lines and the 80% range on the dev set, after the network is trained."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from engine.casa.estimator import FULL_ANSWER_WORDS
from engine.formats.heads import Knots, Spread
from engine.marks import scale

COVERAGE = 0.8
IDENTITY: Knots = ((scale.MIN_SCORE, scale.MIN_SCORE), (scale.MAX_SCORE, scale.MAX_SCORE))


def line(estimates: Sequence[float], marks: Sequence[float]) -> Knots:
    """Fit a line from estimates to marks. It is flat if its slope would be negative."""
    slope = max(np.polyfit(estimates, marks, 1)[0], 0) if np.ptp(estimates) > 1e-6 else 0
    intercept = np.mean(marks) - slope * np.mean(estimates)
    return tuple((x, round(float(slope * x + intercept), 4)) for x in (-10.0, 10.0))


def ceiling(marks: ArrayLike) -> float:
    """Find the score at which the highest level that was often marked begins."""
    top = scale.LEVELS.index(scale.level(float(np.percentile(np.asarray(marks), 95))))
    return scale.LEVEL_STEPS[max(top - 1, 0)]


def spread(scores: ArrayLike, marks: ArrayLike, words: ArrayLike) -> Spread:
    """Fit the error's size to the score and the answer's length, by quantile regression."""
    scores, shortness = np.asarray(scores), FULL_ANSWER_WORDS / np.asarray(words)
    errors = np.abs(scores - np.asarray(marks))

    def pinball(values: np.ndarray) -> float:
        base, slope, power = values
        over = errors - (base + slope * scores) * shortness**power
        return float(np.maximum(COVERAGE * over, (COVERAGE - 1) * over).mean())

    # The power's floor: a shorter answer never gets a narrower range.
    bounds = [(0.05, 3), (0, 1), (0.05, 1)]
    base, slope, power = minimize(
        pinball, [0.3, 0.1, 0.2], method="Nelder-Mead", bounds=bounds
    ).x.round(4)
    return Spread(base=base, slope=slope, power=power)
