"""The first page: one suggested task, all the others, and a task of the learner's own."""

from typing import Literal
from urllib.parse import urlencode

import gradio as gr

from engine.errors import InputError
from ui import tasks
from ui.components.forms import buttons, fold
from ui.components.html import html, text
from ui.pages.page import Go, Page, Updates
from ui.pages.visit import Visit
from ui.wording import task_name

KINDS = [("A question to answer", "question"), ("A text to read aloud", "text")]


def build(page: Page) -> None:
    suggestion = html()
    with page.form("card", elem_id="unsent") as unsent:
        waiting = html()
        with fold("Delete one of these", "erase"):
            which = gr.Radio(label="The answer to delete")
            delete = gr.Button("Yes, delete", variant="stop")
    bank = html()
    with fold("Your own question or text", "card", "own-task"), page.form() as own:
        text("Type a question to answer, or paste a text to read aloud.", "quiet")
        kind = gr.Radio(KINDS, value="question", label="Kind of task", show_label=False)
        typed = gr.Textbox(label="Your question or text", lines=4, show_label=False)
        with buttons():
            use = gr.Button("Use this", variant="primary")

    @page.load
    def show(visit: Visit) -> Updates:
        tried = visit.services.attempts.tried(visit.person)
        takes = visit.services.recordings.unsent(visit.person)
        latest = {one.slot: (task_name(one.task), one.id) for one in takes if one.task}
        choices = list(latest.values())
        return {
            suggestion: visit.render(
                "learner/suggestion", tried=tried, task=tasks.suggested(tried)
            ),
            unsent.box: gr.update(visible=bool(choices)),
            waiting: visit.render("learner/unsent", choices=choices),
            which: gr.update(choices=choices, value=choices[0][1] if len(choices) == 1 else None),
            bank: visit.render("learner/bank", tried=tried),
        }

    @unsent.on(delete.click, [which])
    def discard(visit: Visit, recording_id: str | None) -> None:
        """Delete it with the other takes that wait for the same task."""
        if recording_id is None:
            raise InputError("Choose the answer to delete.")
        recordings, person = visit.services.recordings, visit.person
        one = recordings.get(person, recording_id)
        for take in recordings.unsent(person, one.slot) if one.slot else [one]:
            recordings.discard(person, take.id)

    @own.on(use.click, [kind, typed])
    def own_task(_: Visit, kind: Literal["question", "text"], typed: str | None) -> Go:
        (prompt,) = tasks.own(typed or "", read=kind == "text").prompts
        return Go(f"/task?{urlencode([(kind, prompt)])}")
