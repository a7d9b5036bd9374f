"""A tab for each view inside one score. Each is filled as the scorer finishes it."""

from typing import Any

import gradio as gr

from engine.research.table import Table
from ui.components import research_plots
from ui.components.forms import fold
from ui.components.html import html
from ui.components.plot import plot, plotted
from ui.pages.page import Page, Updates
from ui.pages.research import what_if
from ui.pages.research.tables import EMPTY, TableView, download
from ui.pages.visit import Visit
from ui.scoring.inspections import VIEWS


def build(page: Page) -> None:
    about = {name: html(elem_id=name, render=False) for name in VIEWS}
    with gr.Tabs(overflow_behavior="wrap") as tabs:
        with gr.Tab("Score"):
            about["waterfall"].render()
            steps_plot, steps_link = plot(), html()
        with gr.Tab("Audio"):
            about["stretches"].render()
            stretches_plot = plot()
            with fold("As a table") as folded:
                stretches_table = TableView("stretches")
        with gr.Tab("Words"):
            about["words"].render()
            words_link = html()
        with gr.Tab("LLM input"):
            about["prompts"].render()
        with gr.Tab("Labels", id="labels"):
            about["labels"].render()
            labels_table = TableView("labels")
        what_if.build(page)

    @page.load
    def show(visit: Visit) -> Updates:
        if (done := _done(visit)) is None:
            return {}
        tables = {name: view for name, view in done.items() if isinstance(view, Table)}
        steps, stretches = tables.get("waterfall", EMPTY), tables.get("stretches", EMPTY)
        values = ", ".join(map(str, steps.column("value")))
        updates = {
            **{about[name]: visit.render("research/view", name=name, done=done) for name in VIEWS},
            steps_plot: plotted(
                research_plots.waterfall(steps) if steps.rows else None,
                f"The baseline, delivery's and content's contributions, and the score: {values}",
            ),
            steps_link: download(steps, "waterfall"),
            stretches_plot: plotted(
                research_plots.stretches(stretches) if stretches.rows else None,
                "Each stretch's effect. The table follows.",
            ),
            folded: gr.update(visible=bool(stretches.rows)),
            **stretches_table.of(stretches),
            words_link: download(tables.get("words", EMPTY), "words"),
            **labels_table.of(tables.get("labels", EMPTY)),
        }
        if isinstance(done.get("waterfall"), str):  # with no level, the other tabs only say why
            updates[tabs] = gr.update(selected="labels")
        return updates

    page.follow(_progress, show)  # it leaves the what-if form as it is being typed


def _done(visit: Visit) -> dict[str, Any] | None:
    """Give the finished views by name, or None if there is nothing to score again."""
    if "attempt" not in visit.query:
        return None
    case = visit.services.research.case(visit.person, visit.query["attempt"])
    return visit.services.inspections.of(case).done if case.attempt else None


def _progress(visit: Visit) -> int | None:
    done = _done(visit)
    return None if done is None or len(done) == len(VIEWS) else len(done)
