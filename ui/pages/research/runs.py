"""Run folders: their ablation table, and two of them side by side."""

from itertools import zip_longest
from typing import Literal

import gradio as gr

from engine.research import predictions, run_pairs, runs
from engine.research.runs import Run
from engine.research.table import Table
from ui.components import research_plots
from ui.components.forms import dropdown
from ui.components.html import html, paragraph, text
from ui.components.plot import plot, plotted
from ui.pages.page import Page, Updates
from ui.pages.research.tables import EMPTY, TableView, download
from ui.pages.visit import Visit

Subject = Literal["Scores", "Agreement", "Curves"]
ABLATIONS = (
    "Test RMSE over seeds. The change and the paired tests are against the first row, for runs on "
    "its corpus."
)
WAITING = paragraph("Working it out…", "quiet", "span")
KEEP_IN_ADDRESS = """(a, b) => {
    history.replaceState(null, '', `/runs?${new URLSearchParams({ a, b })}`);
}"""


def build(page: Page) -> None:
    top = html()
    with gr.Column() as cards:
        with gr.Column(elem_classes="card", elem_id="ablations"):
            about, ablations, notes = html(), TableView("ablations"), html()
        _side_by_side(page)

    @page.load
    def show(visit: Visit) -> Updates:
        found, namesakes = _find(visit)
        problems = [*namesakes, *runs.problems(filter(None, [visit.services.runs]), found)]
        compared = runs.compare(found)
        note = ABLATIONS if compared.table.rows else "No run has test scores and marks to compare."
        return ablations.of(compared.table) | {
            top: visit.render("research/runs", runs=found, problems=problems),
            cards: gr.update(visible=bool(found)),
            about: paragraph("Ablations", tag="h2") + paragraph(note, "quiet"),
            notes: "".join(paragraph(note, "notice") for note in compared.notes),
        }


def _side_by_side(page: Page) -> None:
    with gr.Column(elem_classes="card", elem_id="pair"):
        text("Two side by side", tag="h2")
        with page.form() as form:
            with gr.Row():
                first, second = dropdown("First"), dropdown("Second")
            subject = gr.Radio(["Scores", "Agreement", "Curves"], value="Scores", label="Show")
        summary = html()
        views: dict[Subject, _Scores | _Agreement | _Curves]
        views = {"Scores": _Scores(), "Agreement": _Agreement(), "Curves": _Curves()}
    # With `change` first, Gradio sends the last choice that was made while it waited for a reply.
    choices = [subject.change, first.input, second.input]
    gr.on(choices, None, None, form.problem, js=f"() => {WAITING!r}")  # any reply replaces it
    gr.on(choices[1:], None, [first, second], js=KEEP_IN_ADDRESS)

    def draw(visit: Visit, pair: list[Run], notes: list[str], subject: Subject) -> Updates:
        gain = run_pairs.gain(pair)
        written = visit.render("research/gain", notes=[*notes, *gain.notes], gain=gain.figures)
        boxes = {view.box: gr.update(visible=name == subject) for name, view in views.items()}
        return {summary: written} | boxes | views[subject].of(pair)

    @page.load
    def show(visit: Visit) -> Updates:
        found, _ = _find(visit)
        pair, notes = run_pairs.choose(found, visit.query.get("a", ""), visit.query.get("b", ""))
        names = [run.name for run in found]
        return draw(visit, pair, notes, "Scores") | {
            first: gr.update(choices=names, value=pair[0].name if pair else None),
            second: gr.update(choices=names, value=pair[1].name if pair[1:] else None),
        }

    @form.on(choices, [first, second, subject])
    def compare(visit: Visit, first: str | None, second: str | None, subject: Subject) -> Updates:
        return draw(visit, *run_pairs.choose(_find(visit)[0], first or "", second or ""), subject)


def _find(visit: Visit) -> tuple[list[Run], list[str]]:
    return run_pairs.one_of_each_name(runs.find(filter(None, [visit.services.runs])))


class _Scores:
    def __init__(self) -> None:
        with gr.Column() as self.box:
            self._note, self._plot, self._link = html(), plot(), html()

    def of(self, pair: list[Run]) -> Updates:
        both = len(pair) == 2 and all(map(run_pairs.readable_predictions, pair))
        table = runs.side_by_side(*pair) if both else EMPTY
        by_id = table.rows and not run_pairs.gain(pair).figures
        figure = (
            research_plots.against(table, "first score", "second score") if table.rows else None
        )
        return {
            self._note: paragraph("The scores below are paired by id alone.", "quiet")
            * bool(by_id),
            self._plot: plotted(figure, "The second's scores against the first's."),
            self._link: download(table, "side-by-side"),
        }


class _Agreement:
    """Its intervals take seconds to work out."""

    def __init__(self) -> None:
        with gr.Column() as self.box:
            self._each = [
                (html(), TableView(f"agreement-{n}"), TableView(f"shares-{n}")) for n in (1, 2)
            ]

    def of(self, pair: list[Run]) -> Updates:
        updates: Updates = {}
        for (title, agreement, shares), run in zip_longest(self._each, dict.fromkeys(pair)):
            own = run_pairs.readable_predictions(run) if run else []
            tables = predictions.agreement(own), predictions.shares(own)
            name = run.name if any(table.rows for table in tables) else ""
            updates |= {title: name and paragraph(name, tag="h3")}
            updates |= agreement.of(tables[0]) | shares.of(tables[1])
        return updates


class _Curves:
    def __init__(self) -> None:
        with gr.Column() as self.box:
            self._plots, self._below = {"loss": plot(), "dev error": plot()}, html()

    def of(self, pair: list[Run]) -> Updates:
        curves = {run.name: run_pairs.readable_curves(run) for run in pair}
        table = Table.of(
            {"run": name, "curve": curve, "step": step, "value": value}
            for name, own in curves.items()
            for curve, points in own.items()
            for step, value in points
        )
        missing = (f"{name} has no curves to show." for name, own in curves.items() if not own)
        notes = "".join(paragraph(note, "quiet") for note in missing)
        updates: Updates = {self._below: notes + download(table, "curves")}
        for kind, place in self._plots.items():
            figure = research_plots.curves(curves, kind)
            updates[place] = plotted(figure if figure.data else None, f"The {kind} at each step.")
        return updates
