"""Writing and editing a teacher's own tasks."""

from typing import Annotated

import gradio as gr
from pydantic import Field, TypeAdapter

from engine.attempt import READ_ALOUD, Task
from ui import tasks, wording
from ui.components.forms import confirmation, dropdown, fold, line
from ui.components.html import html, text
from ui.components.pickers import file_picker, picker_script
from ui.pages.page import Go, Page, Updates
from ui.pages.visit import Visit

PartNumber = Annotated[int, Field(ge=1, le=5)]
NEW = Task(id="", part=3, title="", prompts=("",))
LINES = (
    "For short questions and for reading, each line gets its own recording. "
    "Leave out names: researchers may see the task."
)
DESCRIBE = "The scorer uses this to tell if an answer is on topic, and screen readers read it."


def build(page: Page) -> None:
    listed = html()
    with fold("Write a task", "card") as folded, page.form() as form:
        title = line("Title", max_length=tasks.MAX_TITLE_CHARACTERS)
        kind = dropdown("Kind", _kinds())
        prompts = gr.Textbox(label="The questions, or the text", info=LINES, lines=5)
        picture, no_picture = html(), gr.Checkbox(label="Remove this picture")
        button = gr.Button("Save the task", variant="primary", render=False)
        picker = file_picker("picture", "picture", button, "A picture, if it needs one")
        description = line("What the picture shows", info=DESCRIBE)
        button.render()
    gr.on([title.submit, description.submit], None, js=picker_script("picture", "press"))
    listed.change(None, js=picker_script("picture", "reset"))  # the task has been saved
    with page.form() as editing:
        text("An assignment that is already set keeps the task as it was.", "quiet")
        with confirmation("Delete this task", "Assignments that use it stay."):
            yes = gr.Button("Yes, delete", variant="stop")

    @page.load
    def show(visit: Visit) -> Updates:
        task, own = _task(visit), visit.services.written_tasks.of(visit.person)
        return {
            listed: visit.render("teacher/my_tasks", own_tasks=own, editing=bool(task.id)),
            folded: gr.update(label=task.title or "Write a task", open=bool(task.id) or not own),
            title: task.title,
            kind: task.part,
            prompts: "\n".join(task.prompts),
            picture: visit.render("teacher/task", task=task, prompts=()) if task.picture else "",
            no_picture: gr.update(value=False, visible=bool(task.picture)),
            description: task.description,
            editing.box: gr.update(visible=bool(task.id)),
        }

    @form.on(picker.submit, [title, kind, prompts, no_picture, description])
    def save(
        visit: Visit, title: str, kind: PartNumber, prompts: str, no_picture: bool, description: str
    ) -> Go | None:
        old, sent = _task(visit), TypeAdapter(str).validate_python(visit.event.picture)
        picture = None if no_picture else sent or old.picture
        task = tasks.written(old.id, title, kind, prompts, picture, description)
        visit.services.written_tasks.save(visit.person, task)
        return Go("/my-tasks") if old.id else None

    @editing.on(yes.click)
    def delete(visit: Visit) -> Go:
        visit.services.written_tasks.delete(visit.person, visit.query.get("id", ""))
        return Go("/my-tasks")


def _task(visit: Visit) -> Task:
    asked = visit.query.get("id")
    return NEW if asked is None else visit.services.written_tasks.get(visit.person, asked)


def _kinds() -> list[tuple[str, int]]:
    def time(part: int) -> str:
        seconds = tasks.bank()[part].speak
        return "" if part == READ_ALOUD else f" ({seconds} s{' each' * (seconds < 60)})"

    return [(kind + time(part), part) for part, kind in wording.KINDS.items()]
