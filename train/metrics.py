"""Agreement between scores and marks."""

import numpy as np
from numpy.typing import ArrayLike


def pcc(scores: ArrayLike, marks: ArrayLike) -> float:
    return float(np.corrcoef(np.asarray(scores), np.asarray(marks))[0, 1])


def mse(scores: ArrayLike, marks: ArrayLike) -> float:
    return float(np.mean((np.asarray(scores) - np.asarray(marks)) ** 2))


def rmse(scores: ArrayLike, marks: ArrayLike) -> float:
    return float(np.sqrt(mse(scores, marks)))


def rounded(metrics: dict[str, float]) -> dict[str, float]:
    """Leaves out what had too little data to be defined."""
    return {name: round(value, 4) for name, value in metrics.items() if np.isfinite(value)}
