"""Earlier attempts, newest first."""

from typing import Any

import gradio as gr

from ui import plots, views
from ui.services import Services

PER_PAGE = 25
CHARTED = 100


def lay_out(page: gr.Blocks, services: Services) -> None:
    gr.HTML(views.render("heading", title="History"))
    chart = gr.Plot(visible=False, show_label=False, elem_id="progress")
    table = gr.HTML()

    def draw() -> dict[str, Any]:
        figure = plots.progress(services.attempts.progress(services.person, CHARTED))
        return gr.update(value=figure, visible=figure is not None)

    def show(request: gr.Request) -> str:
        asked = request.query_params.get("page", "")
        number = max(int(asked[:6]), 1) if asked.isdecimal() else 1
        attempts = services.attempts.history(services.person, (number - 1) * PER_PAGE, PER_PAGE + 1)
        return views.render(
            "history", attempts=attempts[:PER_PAGE], page=number, more=len(attempts) > PER_PAGE
        )

    page.load(show, None, table, show_progress="hidden")
    page.load(draw, None, chart, show_progress="hidden")
