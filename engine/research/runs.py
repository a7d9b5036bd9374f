"""Run folders: what training leaves in one, and comparing them."""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from engine.errors import OracyError
from engine.research import predictions
from engine.research.predictions import Prediction
from engine.research.table import Table

RUN = "run"  # the folder beside the bundle's own files
SETTINGS, CURVES, PREDICTIONS = "settings.json", "curves.csv", "predictions.csv"
BASELINE = "baseline"
SEEDED = re.compile(r"(.+)-seed(\d+)")


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def name(self) -> str:
        return Path(os.path.normpath(self.folder.absolute())).name

    @property
    def variant(self) -> str:
        """Its name without its seed."""
        return SEEDED.sub(r"\1", self.name)

    @cached_property
    def predictions(self) -> list[Prediction]:
        """On the test split; none until the run has ended."""
        path = self.folder / RUN / PREDICTIONS
        return predictions.read(path) if path.exists() else []

    def curves(self) -> dict[str, list[tuple[int, float]]]:
        """By name, each value with its step."""
        found: dict[str, dict[int, float]] = {}
        path = self.folder / RUN / CURVES
        try:
            lines = path.read_text("utf-8").splitlines() if path.exists() else []
            for name, step, value in csv.reader(lines[1:]):
                found.setdefault(name, {})[int(step)] = float(value)
        except (OSError, ValueError) as error:
            raise OracyError(f"Cannot read {path}: {error}") from error
        return {name: sorted(own.items()) for name, own in found.items()}


def find(folders: Iterable[Path]) -> list[Run]:
    """Each folder is a run, or has runs in it."""
    every = (one for folder in folders for one in (folder, *sorted(folder.glob("*/"))))
    return [Run(one) for one in dict.fromkeys(map(Path.absolute, every)) if (one / RUN).is_dir()]


def ablations(runs: Sequence[Run], baseline: str | None = None) -> Table:
    """Each variant's test RMSE over its seeds, and two paired tests against the baseline."""
    variants: dict[str, list[Run]] = {}
    if twice := [name for name, count in Counter(run.name for run in runs).items() if count > 1]:
        raise OracyError(f"Two runs are called {twice[0]}: rename one, or compare them apart")
    for run in runs:
        if predictions.headline(run.predictions):
            variants.setdefault(run.variant, []).append(run)
    if baseline and baseline not in variants:
        raise OracyError(f"No finished run is called {baseline}: there are {', '.join(variants)}")
    first = baseline or (BASELINE if BASELINE in variants else next(iter(variants), ""))
    order = sorted(variants, key=lambda name: name != first)
    return Table.of(
        _row(name, variants[name], None if name == first else variants[first]) for name in order
    )


def gain(
    ours: Sequence[Sequence[Prediction]], theirs: Sequence[Sequence[Prediction]]
) -> dict[str, float]:
    """Our RMSE less theirs, on what both scored, with a paired t-test over speakers.

    Each side is one or more seeds' predictions, whose squared errors are averaged.
    """
    each = [{one.id: one for one in predictions.headline(own)} for own in (*ours, *theirs)]
    shared = [one for one in each[0].values() if all(one.id in own for own in each)]
    if not shared or any(own[one.id].mark != one.mark for own in each for one in shared):
        return {}  # another corpus
    scores = np.array([[own[one.id].score for one in shared] for own in each], float)
    errors = (scores - np.array([one.mark for one in shared], float)) ** 2
    pair = np.stack([errors[: len(ours)].mean(axis=0), errors[len(ours) :].mean(axis=0)], axis=1)
    _, owners = np.unique([one.speaker for one in shared], return_inverse=True)
    return {
        "compared on": len(shared),
        "change": float(-np.diff(np.sqrt(pair.mean(axis=0)))[0]),
        "p over speakers": _p(np.bincount(owners, pair[:, 0] - pair[:, 1])),
    }


def side_by_side(one: Run, other: Run) -> Table:
    theirs = {prediction.id: prediction for prediction in other.predictions}
    return Table.of(
        {"id": own.id, "part": own.part, "mark": own.mark}
        | {f"first {side}": getattr(own, side) for side in ("score", "delivery", "content")}
        | {
            f"second {side}": getattr(theirs[own.id], side)
            for side in ("score", "delivery", "content")
        }
        for own in one.predictions
        if own.id in theirs
    )


def _row(name: str, runs: Sequence[Run], baseline: Sequence[Run] | None) -> dict[str, Any]:
    own = _by_seed(runs)
    errors = list(own.values())
    count = min(len(predictions.headline(run.predictions)) for run in runs)
    row = {"run": name, "seeds": len(runs), "count": count, "rmse": np.mean(errors)}
    row["sd"] = np.std(errors, ddof=1) if len(errors) > 1 else None
    if baseline and (
        found := gain([r.predictions for r in runs], [r.predictions for r in baseline])
    ):
        theirs = _by_seed(baseline)
        row |= found | {
            "p over seeds": _p([own[seed] - theirs[seed] for seed in own if seed in theirs])
        }
    return row


def _by_seed(runs: Sequence[Run]) -> Mapping[str, float]:
    def rmse(run: Run) -> float:
        errors = [
            (one.score or 0) - (one.mark or 0) for one in predictions.headline(run.predictions)
        ]
        return float(np.sqrt(np.mean(np.square(errors))))

    return {SEEDED.sub(r"\2", run.name): rmse(run) for run in runs}


def _p(differences: Any) -> float:
    """Two-sided. Not defined for one difference, or for none that differ."""
    if len(differences) < 2 or not np.ptp(differences):
        return np.nan
    return float(scipy.stats.ttest_1samp(differences, 0).pvalue)
