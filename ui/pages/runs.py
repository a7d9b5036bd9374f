"""Run folders: their ablation table, their curves, and two bundles side by side."""

from engine.research import predictions, runs
from engine.research.table import Table
from storage.person import Person
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, _: Person, query: Query) -> View:
    found = runs.find([services.runs]) if services.runs else []
    named = {run.name: run for run in found}
    usual = sorted(found, key=lambda run: run.variant != runs.BASELINE)
    usual[1:] = sorted(usual[1:], key=lambda run: run.variant == runs.BASELINE)
    pair = [named.get(query.get(key, ""), run) for key, run in zip(("a", "b"), usual, strict=False)]
    curves = {run.name: run.curves() for run in pair}
    each = (
        {"run": name, "curve": curve, "step": step, "value": value}
        for name, own in curves.items()
        for curve, points in own.items()
        for step, value in points
    )
    both = [run.predictions for run in pair]
    values = {
        "runs": found,
        "ablations": runs.ablations(found),
        "pair": pair,
        "curves": curves,
        "points": Table.of(each),
        "agreement": [predictions.agreement(own) for own in both],
        "shares": [predictions.shares(own) for own in both],
        "gain": runs.gain(both[1:], both[:1]) if len(pair) == 2 else {},
        "beside": runs.side_by_side(*pair) if len(pair) == 2 else Table.of([]),
    }
    return View(("runs",), values)
