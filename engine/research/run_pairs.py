"""Choose two runs to show side by side, and compare them."""

from collections.abc import Sequence
from contextlib import suppress

from engine.errors import OracyError
from engine.research import paired, runs
from engine.research.predictions import Prediction
from engine.research.run_files import Curves
from engine.research.runs import Run


def one_of_each_name(found: Sequence[Run]) -> tuple[list[Run], list[str]]:
    """Keep one run of each name, and give a note for each that is left out.

    The folder of runs may itself be a run, with the name of one inside it.
    """
    named = {run.name: run for run in found}
    return list(named.values()), [
        f"Two runs are called {run.name}, so the outer one is left out. Rename one of them."
        for run in found
        if named[run.name] is not run
    ]


def choose(found: Sequence[Run], first: str = "", second: str = "") -> tuple[list[Run], list[str]]:
    """Pick the runs with these names, or else the baseline and another.

    Also gives a note for each name that was not found.
    """
    named = {run.name: run for run in found}
    asked = [first, second]
    pair: list[Run] = []
    notes = []
    for name in asked:
        taken = [*pair, *(named[one] for one in asked if one in named)]
        chosen = named.get(name) or _default([run for run in found if run not in taken], taken)
        if name and name not in named:
            instead = f", so {chosen.name} is shown in its place" if chosen else ""
            notes.append(f"There is no run called {name}{instead}.")
        pair += [chosen] if chosen else []
    return pair, notes


def _default(free: Sequence[Run], taken: Sequence[Run]) -> Run | None:
    """Prefer a run that can be compared, then one of another variant, then the baseline."""
    variants = {run.variant for run in taken}

    def rank(run: Run) -> tuple[bool, ...]:
        return bool(run.why_not_compared), run.variant in variants, run.variant != runs.BASELINE

    return min(free, key=rank, default=None)


def gain(pair: Sequence[Run]) -> paired.Paired:
    """Measure the second run against the first, or say in the notes why that cannot be done."""
    if len(pair) < 2:
        return paired.Paired({}, ("There is no second run to compare with.",))
    first, second = pair
    if first == second:
        return paired.Paired({}, (f"Both are {first.name}. Choose two different runs.",))
    if unfit := [run for run in pair if run.why_not_compared]:
        why = (f"{run.name} is not compared: {run.why_not_compared}." for run in unfit)
        return paired.Paired({}, tuple(why))
    found = paired.over_speakers([second.predictions], [first.predictions])
    notes = (f"{second.name} against {first.name}: {note}" for note in found.notes)
    return paired.Paired(found.figures, tuple(notes))


def readable_predictions(run: Run) -> list[Prediction]:
    with suppress(OracyError):  # `runs.problems` reports it
        return run.predictions
    return []


def readable_curves(run: Run) -> Curves:
    with suppress(OracyError):  # `runs.problems` reports it
        return run.curves()
    return {}
