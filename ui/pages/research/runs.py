"""Run folders: their ablation table, their curves, and two bundles side by side."""

from engine.research import predictions, run_pairs, runs
from engine.research.table import Table
from storage.people.person import Person
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, _: Person, query: Query) -> View:
    folders = [services.runs] if services.runs else []
    found, namesakes = run_pairs.one_of_each_name(runs.find(folders))
    pair, notes = run_pairs.choose(found, query.get("a", ""), query.get("b", ""))
    curves = {run.name: run_pairs.readable_curves(run) for run in pair}
    each = (
        {"run": name, "curve": curve, "step": step, "value": value}
        for name, own in curves.items()
        for curve, points in own.items()
        for step, value in points
    )
    both = [run_pairs.readable_predictions(run) for run in pair]
    gain = run_pairs.gain(pair)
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
