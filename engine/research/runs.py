"""Read and compare the run folders that training writes."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from engine.errors import OracyError
from engine.research import paired, predictions, run_files
from engine.research.predictions import Prediction
from engine.research.table import Table

RUN = "run"  # the folder beside the bundle's own files
SETTINGS, CURVES, PREDICTIONS = "settings.json", "curves.csv", "predictions.csv"
REPORT, VERSIONS = "report.json", "versions.json"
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
        """The test predictions; empty until the run has ended. Damage raises an `OracyError`."""
        if not self._has(PREDICTIONS):
            return []
        found = run_files.read_predictions(path := self._path(PREDICTIONS))
        if (reported := self._reported_attempts()) not in (None, len(found)):
            raise OracyError(f"{path} has {len(found)} rows, but {REPORT} counts {reported}")
        return found

    def curves(self) -> run_files.Curves:
        """Read each curve's steps and values, by name. Damage raises an `OracyError`."""
        return run_files.read_curves(self._path(CURVES)) if self._has(CURVES) else {}

    @cached_property
    def why_not_compared(self) -> str | None:
        """The reason why it cannot be compared, or None if it has test scores and marks."""
        try:
            if predictions.headline(self.predictions):
                return None
        except OracyError as error:
            return self._briefly(error)
        if self.predictions:
            return "none of its test attempts has both a score and a mark"
        if self._has(SETTINGS) and not self._has(REPORT):
            return "it has not finished"
        return f"it has no {RUN}/{PREDICTIONS}, which only CASA with a test split writes"

    def faults(self) -> Iterator[str]:
        """Yield what is wrong with its files, besides what keeps it from being compared."""
        for name in filter(self._has, ("../manifest.json", SETTINGS, VERSIONS, REPORT)):
            try:
                run_files.read_json(self._path(name))
            except OracyError as error:
                yield self._briefly(error)
        whole = [] if self.why_not_compared else [PREDICTIONS]
        # Not refused, since a manifest without ids can give one recording two marks.
        ids = Counter(one.id for one in (self.predictions if whole else ()))
        if twice := [name for name, count in ids.items() if count > 1]:
            yield f"{RUN}/{PREDICTIONS} repeats ids, such as {twice[0]}, and every row is counted"
        try:
            whole += [CURVES] if self.curves() else []
        except OracyError as error:
            yield f"its curves are left out: {self._briefly(error)}"
        for name in whole:
            if run_files.ends_mid_line(self._path(name)):
                yield f"{RUN}/{name} ends without a line break, and may be cut short"

    def _reported_attempts(self) -> int | None:
        with suppress(OracyError, KeyError, TypeError, ValueError, OverflowError):
            return int(run_files.read_json(self._path(REPORT))["test"]["attempts"])
        return None  # there is no report yet, or `faults` tells of it

    def _path(self, name: str) -> Path:
        return Path(os.path.normpath(self.folder / RUN / name))

    def _has(self, name: str) -> bool:
        """Whether a file exists. An inaccessible one counts, so that reading it says why."""
        try:
            self._path(name).lstat()
        except OSError as error:
            return not isinstance(error, FileNotFoundError)
        return True

    def _briefly(self, error: OracyError) -> str:
        """Write an error with its paths relative to the run's folder."""
        return str(error).replace(f"{os.path.normpath(self.folder)}{os.sep}", "", 1)


@dataclass(frozen=True)
class Comparison:
    table: Table
    notes: tuple[str, ...]  # each figure that is left out or replaced, and why


def find(folders: Iterable[Path]) -> list[Run]:
    """Find the runs. Each folder is a run, or has runs in it."""
    return [Run(one) for one in _candidates(folders) if _is_run(one)]


def problems(folders: Iterable[Path], runs: Sequence[Run]) -> list[str]:
    """Write a sentence for each folder that is left out, and for each damaged file of `runs`."""
    found = []
    for run in runs:
        if run.why_not_compared:
            found.append(f"{run.name} is not compared: {run.why_not_compared}.")
        found += [f"{run.name}: {fault}." for fault in run.faults()]
    known = [run.folder for run in runs]
    given = [folder for folder in folders if not _is_run(folder)]
    for folder in _candidates(given):
        holds_runs = any(folder in run.parents for run in known)
        if not (_is_run(folder) or holds_runs or folder.name.startswith(".")):
            found.append(f"{folder.name} is left out: it has no readable {RUN}/ folder.")
    return found


def compare(runs: Sequence[Run], baseline: str | None = None) -> Comparison:
    """Give each variant's test RMSE over its seeds, and two paired tests against the baseline.

    Runs that cannot be compared are left out; `problems` says why.
    """
    named: dict[str, Run] = {}
    variants: dict[str, list[Run]] = {}
    for run in runs:
        if (other := named.setdefault(run.name, run)) is not run:
            raise OracyError(
                f"Two runs are called {run.name}, {other.folder} and {run.folder}: "
                "rename one, or compare them apart"
            )
        if not run.why_not_compared:
            variants.setdefault(run.variant, []).append(run)
    if baseline and baseline not in variants:
        others = f"there are {', '.join(variants)}" if variants else "there is none at all"
        raise OracyError(f"No finished run is called {baseline}: {others}")
    first = baseline or (BASELINE if BASELINE in variants else next(iter(variants), ""))
    notes, rows = [], []
    if len(variants) == 1:
        notes.append(f"Only {first} has test scores and marks, so nothing is compared with it.")
    elif variants and not baseline and first != BASELINE:
        notes.append(f"No run called {BASELINE} can be compared, so {first} takes its place.")
    for name in sorted(variants, key=lambda name: name != first):
        rows.append(_row(name, variants[name]))
        if len({_tested_on(run) for run in variants[name]}) > 1:
            notes.append(f"{name}: its seeds differ in what they scored, and its RMSE mixes them.")
        if name != first:
            tests = _against(variants[name], variants[first])
            rows[-1] |= tests.figures
            notes += [f"{name} against {first}: {note}" for note in tests.notes]
    return Comparison(Table.of(rows), tuple(notes))


def ablations(runs: Sequence[Run], baseline: str | None = None) -> Table:
    """Return the table of `compare`, and log its notes as warnings."""
    comparison = compare(runs, baseline)
    for note in (*problems((), runs), *comparison.notes):
        logging.getLogger("oracy").warning(note)
    return comparison.table


def gain(
    ours: Sequence[Sequence[Prediction]], theirs: Sequence[Sequence[Prediction]]
) -> dict[str, float]:
    """Return the figures of `paired.over_speakers`, without its notes."""
    return paired.over_speakers(ours, theirs).figures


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


def _candidates(folders: Iterable[Path]) -> list[Path]:
    every = (one for folder in folders for one in (folder, *sorted(folder.glob("*/"))))
    return list(dict.fromkeys(Path(os.path.normpath(one.absolute())) for one in every))


def _is_run(folder: Path) -> bool:
    with suppress(OSError):  # someone else's folder, which may not be opened
        return (folder / RUN).is_dir()
    return False


def _row(name: str, runs: Sequence[Run]) -> dict[str, Any]:
    errors = list(_by_seed(runs).values())
    count = min(len(predictions.headline(run.predictions)) for run in runs)
    row = {"run": name, "seeds": len(runs), "count": count, "rmse": np.mean(errors)}
    return row | {"sd": np.std(errors, ddof=1) if len(errors) > 1 else None}


def _against(runs: Sequence[Run], baseline: Sequence[Run]) -> paired.Paired:
    speakers = paired.over_speakers(
        [run.predictions for run in runs], [run.predictions for run in baseline]
    )
    if not speakers.figures:
        return speakers
    shared = frozenset.intersection(*map(_tested_on, (*runs, *baseline)))
    seeds = paired.over_seeds(_by_seed(runs, shared), _by_seed(baseline, shared))
    return paired.Paired(speakers.figures | seeds.figures, speakers.notes + seeds.notes)


def _tested_on(run: Run) -> frozenset[tuple[str, float | None]]:
    return frozenset((one.id, one.mark) for one in predictions.headline(run.predictions))


def _by_seed(
    runs: Sequence[Run], only: frozenset[tuple[str, float | None]] | None = None
) -> dict[str, float]:
    """Compute each run's RMSE, on all that it scored or `only` on some ids with their marks."""

    def rmse(run: Run) -> float:
        errors = [
            (one.score or 0) - (one.mark or 0)
            for one in predictions.headline(run.predictions)
            if only is None or (one.id, one.mark) in only
        ]
        return float(np.sqrt(np.mean(np.square(errors))))

    return {SEEDED.sub(r"\2", run.name): rmse(run) for run in runs}
