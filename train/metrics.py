"""Measure the agreement between scores and marks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.marks.statistics import bootstrap_counts, interval, pcc, pcc_from_covariance

# A number counts towards a mean. A pair, of a score and a mark, counts towards a PCC and an MSE.
Observation = tuple[str, float | tuple[float, float]]


def mse(scores: ArrayLike, marks: ArrayLike) -> float:
    return float(np.mean((np.asarray(scores) - np.asarray(marks)) ** 2))


def rmse(scores: ArrayLike, marks: ArrayLike) -> float:
    return float(np.sqrt(mse(scores, marks)))


def agreement(name: str, scores: ArrayLike, marks: ArrayLike) -> dict[str, float]:
    return {f"{name}_pcc": pcc(scores, marks), f"{name}_rmse": rmse(scores, marks)}


def mcc(labels: ArrayLike, marks: ArrayLike) -> float:
    """Matthews' correlation over several classes, which are numbered from 0."""
    classes = np.eye(1 + max(np.max(labels), np.max(marks)))
    ours, theirs = (classes[np.asarray(each)] for each in (labels, marks))
    ours, theirs = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
    spread = np.sqrt((ours**2).sum() * (theirs**2).sum())
    return float((ours * theirs).sum() / spread) if spread else 0.0


def rounded(metrics: dict[str, float]) -> dict[str, float]:
    """Round the figures, and leave out those that had too little data to be defined."""
    return {name: round(value, 4) for name, value in metrics.items() if np.isfinite(value)}


class Tally:
    """Sum observations by speaker, for figures with intervals from resampling the speakers."""

    def __init__(self) -> None:
        self._sums: dict[str, dict[str, NDArray[np.float64]]] = defaultdict(dict)  # by speaker

    def __len__(self) -> int:
        return len(self._sums)

    def add(self, speaker: str, observations: Iterable[Observation]) -> None:
        sums = self._sums[speaker]
        for name, value in observations:
            x, y = value if isinstance(value, tuple) else (value, None)
            terms = np.array([1, x] if y is None else [1, x, y, x * x, y * y, x * y], float)
            if np.isfinite(terms).all():
                sums[name] = sums.get(name, 0) + terms

    def of(self, speakers: set[str]) -> Self:
        part = type(self)()
        part._sums.update({name: own for name, own in self._sums.items() if name in speakers})
        return part

    def figures(self) -> dict[str, float]:
        found = self._weighted(np.ones((1, len(self))))
        return {name: float(values[0]) for name, values in found.items()}

    def intervals(self, names: Sequence[str]) -> dict[str, float]:
        if not self._sums:
            return {}
        resampled = self._weighted(bootstrap_counts(len(self)))
        each = (interval(name, resampled[name]) for name in names if name in resampled)
        return {end: value for ends in each for end, value in ends.items()}

    @np.errstate(invalid="ignore", divide="ignore")
    def _weighted(self, weights: NDArray[np.number]) -> dict[str, NDArray[np.float64]]:
        """Compute each figure for each row of `weights`, (rows, speakers)."""
        figures = {}
        for name, some in {n: s for own in self._sums.values() for n, s in own.items()}.items():
            sums = (weights @ [own.get(name, 0 * some) for own in self._sums.values()]).T
            if len(sums) == 2:
                figures[name] = sums[1] / sums[0]
                continue
            x, y, xx, yy, xy = sums[1:] / sums[0]
            figures[f"{name}_pcc"] = pcc_from_covariance(xy - x * y, xx - x * x, yy - y * y)
            figures[f"{name}_mse"] = xx - 2 * xy + yy
        return figures
