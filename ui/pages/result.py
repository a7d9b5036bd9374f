"""One attempt's result, as soon as there is one."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

import gradio as gr

from storage.errors import NotFoundError
from ui import plots, views
from ui.services import Services

POLL_SECONDS = 0.3


def lay_out(page: gr.Blocks, services: Services) -> None:
    summary = gr.HTML()
    split = gr.Plot(visible=False, show_label=False, elem_id="split")
    detail = gr.HTML()

    async def show(request: gr.Request) -> AsyncIterator[tuple[str, dict[str, Any], str]]:
        hidden = gr.update(visible=False)
        attempt_id = request.query_params.get("attempt", "")
        while True:
            try:
                attempt = await asyncio.to_thread(
                    services.attempts.get, services.person, attempt_id
                )
            except NotFoundError as error:
                yield views.render("notice", text=str(error)), hidden, ""
                return
            if attempt.state in ("done", "failed"):
                break
            yield (
                views.render("waiting", attempt=attempt, status=services.worker.status),
                hidden,
                "",
            )
            await asyncio.sleep(POLL_SECONDS)
        figure = plots.split(attempt.result) if attempt.result else None
        plot = gr.update(value=figure, visible=True) if figure else hidden
        yield (
            views.render("summary", attempt=attempt),
            plot,
            views.render("detail", attempt=attempt),
        )

    page.load(show, None, [summary, split, detail], show_progress="hidden", concurrency_limit=None)
