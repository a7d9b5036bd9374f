"""Pick a task, record or upload the answers, and send them."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

import gradio as gr

from engine.attempt import OPINION
from ui import views
from ui.services import Services
from ui.tasks import bank


def lay_out(page: gr.Blocks, services: Services) -> None:
    gr.HTML(views.render("heading", title="Practise your spoken English"))
    parts = [(f"{number}. {guide.name}", number) for number, guide in bank().parts.items()]
    part = gr.Radio(parts, value=OPINION, label="Part")
    task = gr.Radio(_choices(OPINION), value=bank().of_part(OPINION)[0].id, label="Task")
    card = gr.HTML()
    status = gr.HTML()  # last, so that nothing moves when it goes

    def show(task_id: str | None) -> tuple[int, dict[str, Any], str]:
        chosen = bank().find(task_id) or bank().of_part(OPINION)[0]
        return (
            chosen.part,
            gr.update(choices=_choices(chosen.part), value=chosen.id),
            views.task(chosen),
        )

    def arrive(request: gr.Request) -> tuple[int, dict[str, Any], str]:
        return show(request.query_params.get("task"))

    async def report() -> AsyncIterator[str]:
        while waiting := services.worker.status:
            yield views.render("notice", text=f"{waiting} You can record meanwhile.")
            await asyncio.sleep(1)
        yield ""

    shown = [part, task, card]
    part.input(
        lambda number: show(bank().of_part(number)[0].id), part, shown, show_progress="hidden"
    )
    task.input(show, task, shown, show_progress="hidden")
    page.load(arrive, None, shown, show_progress="hidden")
    page.load(report, None, status, show_progress="hidden", concurrency_limit=None)


def _choices(part: int) -> list[tuple[str, str]]:
    return [(task.title, task.id) for task in bank().of_part(part)]
