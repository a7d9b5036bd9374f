"""Pearson's correlation, and the bootstrap over speakers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

RESAMPLES = 1000
PERCENTILES = {"low": 2.5, "high": 97.5}  # a 95% interval


def pcc(scores: ArrayLike, marks: ArrayLike) -> float:
    """Compute Pearson's correlation. It is NaN if either side does not vary."""
    x, y = np.asarray(scores, float), np.asarray(marks, float)
    if not (x.size and np.ptp(x) and np.ptp(y)):
        return np.nan
    x, y = x - x.mean(), y - y.mean()
    return float(np.clip(pcc_from_covariance(x @ y, x @ x, y @ y), -1, 1))


def pcc_from_covariance(covariance: Any, x_variance: Any, y_variance: Any) -> Any:
    """Compute Pearson's correlation for callers that keep running sums. Arrays work too."""
    return covariance / np.sqrt(x_variance * y_variance)


def bootstrap_counts(speakers: int) -> NDArray[np.int64]:
    """Count how often each speaker is drawn in each resample: (resamples, speakers)."""
    shares = np.full(speakers, 1 / speakers)
    return np.random.default_rng(0).multinomial(speakers, shares, RESAMPLES)


def bootstrap_rows(speakers: Sequence[str]) -> Iterator[NDArray[np.int64]]:
    """Yield each resample's row numbers, given each row's speaker. A speaker is drawn whole."""
    names, owners = np.unique(speakers, return_inverse=True)
    for counts in bootstrap_counts(len(names)):
        yield np.repeat(np.arange(len(owners)), counts[owners])


def interval(name: str, resampled: NDArray[np.float64]) -> dict[str, float]:
    """Give `NAME_low` and `NAME_high`, from the resamples in which the figure is defined."""
    if not len(defined := resampled[np.isfinite(resampled)]):
        return {}
    return {f"{name}_{end}": float(np.percentile(defined, at)) for end, at in PERCENTILES.items()}
