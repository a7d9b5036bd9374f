"""Run folders: their ablation table, their curves, and two bundles side by side."""

from collections.abc import Sequence
from contextlib import suppress

from engine.errors import OracyError
from engine.research import paired, predictions, runs
from engine.research.predictions import Prediction
from engine.research.run_files import Curves
from engine.research.runs import Run
from engine.research.table import Table
from storage.people.person import Person
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, _: Person, query: Query) -> View:
    folders = [services.runs] if services.runs else []
    found, namesakes = _one_of_each_name(runs.find(folders))
    pair, notes = _pair(found, query)
    curves = {run.name: _curves(run) for run in pair}
    each = (
        {"run": name, "curve": curve, "step": step, "value": value}
        for name, own in curves.items()
        for curve, points in own.items()
        for step, value in points
    )
    both = [_predictions(run) for run in pair]
    gain = _gain(pair)
    values = {
        "runs": found,
        "problems": [*namesakes, *runs.problems(folders, found)],
        "ablations": runs.compare(found),
        "pair": pair,
        "notes": [*notes, *gain.notes],
        "curves": curves,
        "points": Table.of(each),
        "agreement": [predictions.agreement(own) for own in both],
        "shares": [predictions.shares(own) for own in both],
        "gain": gain.figures,
        "beside": runs.side_by_side(*pair) if len(pair) == 2 and all(both) else Table.of([]),
    }
    return View(("runs",), values)


def _one_of_each_name(found: Sequence[Run]) -> tuple[list[Run], list[str]]:
    """The folder of runs may itself be a run, with the name of one inside it."""
    named = {run.name: run for run in found}
    return list(named.values()), [
        f"Two runs are called {run.name}, so the outer one is left out. Rename one of them."
        for run in found
        if named[run.name] is not run
    ]


def _pair(found: Sequence[Run], query: Query) -> tuple[list[Run], list[str]]:
    """The runs that the address names, else the baseline and another; and what was replaced."""
    named = {run.name: run for run in found}
    asked = [query.get(key, "") for key in ("a", "b")]
    pair: list[Run] = []
    notes = []
    for name in asked:
        taken = [*pair, *(named[one] for one in asked if one in named)]
        chosen = named.get(name) or _usual([run for run in found if run not in taken], taken)
        if name and name not in named:
            instead = f", so {chosen.name} is shown in its place" if chosen else ""
            notes.append(f"There is no run called {name}{instead}.")
        pair += [chosen] if chosen else []
    return pair, notes


def _usual(free: Sequence[Run], taken: Sequence[Run]) -> Run | None:
    """One that can be compared and is of another variant, with the baseline first."""
    variants = {run.variant for run in taken}

    def rank(run: Run) -> tuple[bool, ...]:
        return bool(run.why_not_compared), run.variant in variants, run.variant != runs.BASELINE

    return min(free, key=rank, default=None)


def _gain(pair: Sequence[Run]) -> paired.Paired:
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


def _predictions(run: Run) -> list[Prediction]:
    with suppress(OracyError):  # it is listed among the problems
        return run.predictions
    return []


def _curves(run: Run) -> Curves:
    with suppress(OracyError):  # it is listed among the problems
        return run.curves()
    return {}
