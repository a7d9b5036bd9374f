"""Earlier attempts, newest first."""

import gradio as gr

from ui import views
from ui.services import Services

PER_PAGE = 25


def lay_out(page: gr.Blocks, services: Services) -> None:
    table = gr.HTML()

    def show(request: gr.Request) -> str:
        asked = request.query_params.get("page", "")
        number = max(int(asked[:6]), 1) if asked.isdecimal() else 1
        attempts = services.attempts.history(services.person, (number - 1) * PER_PAGE, PER_PAGE + 1)
        return views.render(
            "history", attempts=attempts[:PER_PAGE], page=number, more=len(attempts) > PER_PAGE
        )

    page.load(show, None, table, show_progress="hidden")
