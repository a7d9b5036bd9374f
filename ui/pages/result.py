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
    feedback = gr.HTML()
    detail = gr.HTML()

    async def show(request: gr.Request) -> AsyncIterator[dict[Any, Any]]:
        attempt_id, drawn = request.query_params.get("attempt", ""), False
        while True:
            try:
                attempt = await asyncio.to_thread(
                    services.attempts.get, services.person, attempt_id
                )
            except NotFoundError as error:
                yield {summary: views.render("notice", text=str(error))}
                return
            finished = attempt.state in ("done", "failed")
            if not (attempt.result or finished):
                yield {
                    summary: views.render("waiting", attempt=attempt, status=services.worker.status)
                }
            elif drawn:  # the rest is left alone: a recording may be playing
                yield {feedback: views.render("feedback", attempt=attempt)}
            else:
                figure, drawn = plots.split(attempt.result) if attempt.result else None, True
                yield {
                    summary: views.render("summary", attempt=attempt),
                    split: gr.update(value=figure, visible=figure is not None),
                    feedback: views.render("feedback", attempt=attempt),
                    detail: views.render("detail", attempt=attempt),
                }
            if finished:
                return
            await asyncio.sleep(POLL_SECONDS)

    outputs = [summary, split, feedback, detail]
    page.load(show, None, outputs, show_progress="hidden", concurrency_limit=None)
