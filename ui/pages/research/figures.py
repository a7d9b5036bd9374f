"""Figures over the latest shared attempts. A tab is worked out when it is chosen."""

import gradio as gr

from engine.feedback.wording import counted
from engine.research import predictions
from engine.research.table import Table
from storage.reports.research import ProfiledPrediction
from ui.components.html import html, paragraph, text
from ui.components.plot import plot, plotted
from ui.components.research_plots import against
from ui.files.result_rows import criteria_cells
from ui.pages.page import Page, Updates
from ui.pages.research.tables import TableView, download
from ui.pages.visit import Visit

CHARTED = 5_000
ONE_BUNDLE = "as each was scored. Any by another bundle than the newest one's are left out."
SHARES = "Of how far the two move a score from the baseline, by part and by the model's level."
AGREEMENT = (
    "With 95% intervals over speakers. Blind marks are the fair test, and count as they were first "
    "given. Accepted marks are left out, so edited ones make the model look worse than it is."
)


def build(page: Page) -> None:
    top = html()
    with page.form("card") as card, gr.Tabs(overflow_behavior="wrap"):
        with gr.Tab("Delivery against content"):
            count, sides_plot, link = html(), plot(), html()
        with gr.Tab("Each side's share") as shares_tab:
            text(SHARES, "quiet")
            shares_table = TableView("shares")
        with gr.Tab("Agreement with marks") as agreement_tab:
            about, marks_plot = text("Working it out…", "quiet"), plot()
            agreement_table = TableView("agreement")

    @page.load
    def show(visit: Visit) -> Updates:
        attempts = _table(latest := _latest(visit))
        note = f"The latest {counted(len(latest), 'attempt')} with a level, {ONE_BUNDLE}"
        empty = "" if latest else paragraph("No attempt here has a level yet.", "card")
        return {
            top: visit.render("research/heading", current="Figures") + empty,
            card.box: gr.update(visible=bool(latest)),
            count: paragraph(note, "quiet"),
            sides_plot: plotted(
                against(attempts, "content", "delivery") if latest else None,
                "Each attempt's delivery against its content.",
            ),
            link: download(attempts, "attempts"),
        }

    @card.on(shares_tab.select)
    def shares(visit: Visit) -> Updates:
        return shares_table.of(predictions.shares(_latest(visit)))

    @card.on(agreement_tab.select)
    def agreement(visit: Visit) -> Updates:
        table = predictions.agreement(latest := _latest(visit))
        note = AGREEMENT if table.rows else "None of these has a teacher's own mark."
        return agreement_table.of(table) | {
            about: paragraph(note, "quiet"),
            marks_plot: plotted(
                against(_table(latest), "mark", "score") if table.rows else None,
                "The model's score against the teacher's mark.",
            ),
        }


def _latest(visit: Visit) -> list[ProfiledPrediction]:
    return visit.services.research.predictions(visit.person, CHARTED)


def _table(latest: list[ProfiledPrediction]) -> Table:
    left_out = {"overall_mark", "criteria"}
    return Table.of(
        one.model_dump(exclude=left_out) | criteria_cells(one.criteria) for one in latest
    )
