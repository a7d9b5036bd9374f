"""Figures from observations, with intervals from resampling the speakers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

# A number counts towards a mean. A pair, of a score and a mark, counts towards a PCC and an MSE.
Observation = tuple[str, float | tuple[float, float]]

RESAMPLES = 1000
PERCENTILES = {"low": 2.5, "high": 97.5}


class Tally:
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
        shares = np.full(len(self), 1 / len(self))
        found = self._weighted(np.random.default_rng(0).multinomial(len(self), shares, RESAMPLES))
        return {
            f"{name}_{end}": float(np.percentile(defined, percentile))
            for name in names
            if name in found and len(defined := found[name][np.isfinite(found[name])])
            for end, percentile in PERCENTILES.items()
        }

    @np.errstate(invalid="ignore", divide="ignore")
    def _weighted(self, weights: NDArray[np.number]) -> dict[str, NDArray[np.float64]]:
        """Each figure for each row of `weights`, (rows, speakers)."""
        figures = {}
        for name, some in {n: s for own in self._sums.values() for n, s in own.items()}.items():
            sums = (weights @ [own.get(name, 0 * some) for own in self._sums.values()]).T
            if len(sums) == 2:
                figures[name] = sums[1] / sums[0]
                continue
            x, y, xx, yy, xy = sums[1:] / sums[0]
            figures[f"{name}_pcc"] = (xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y))
            figures[f"{name}_mse"] = xx - 2 * xy + yy
        return figures
