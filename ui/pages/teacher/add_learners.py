"""Adding learners to a class: from a roster, by typing, or with the class's code."""

from collections.abc import Callable
from typing import Annotated

import gradio as gr
from pydantic import BaseModel, Field

from storage.classes.classes import MAX_LEARNERS, NO_WORK, SchoolClass
from storage.classes.enrolment import RosterEntry
from storage.people.person import tidy
from ui import sessions
from ui.components.forms import buttons
from ui.components.html import html, text
from ui.components.pickers import file_picker, picker_script
from ui.files.rosters.read_rows import MAX_REFERENCE_CHARACTERS
from ui.pages.page import Page, Updates
from ui.pages.visit import Visit

Reference = Annotated[str, Field(max_length=MAX_REFERENCE_CHARACTERS)]
HINT = "Such as a gradebook's export. You check the list before anybody is added."


class PreviewedRoster(BaseModel):
    """The names and IDs that the teacher was shown."""

    learners: Annotated[list[tuple[str, Reference | None]], Field(max_length=MAX_LEARNERS)]


def by_roster(page: Page, notice: gr.HTML, fill: Callable[[Visit], Updates]) -> None:
    """Lay out both ways to give a roster. `notice` is where to say who was added."""
    with page.form() as form:
        text("From a roster", tag="h3")
        from_file = _preview("roster-file", "A spreadsheet or CSV file", HINT)
        text("By typing", tag="h3")
        label = "One name on each line, or rows pasted from a spreadsheet"
        typed, check = gr.Textbox(label=label, lines=3), gr.Button("Check these names")
        from_text = _preview("roster-text")
    check.click(None, typed, js=picker_script("roster-text", "readText"))
    typed.change(None, js=picker_script("roster-text", "reset"))
    for name in ("roster-file", "roster-text"):
        notice.change(None, js=picker_script(name, "reset"))

    @form.on([from_file.submit, from_text.submit])
    def add_learners(visit: Visit) -> Updates:
        teacher, shown = visit.person, PreviewedRoster(learners=visit.event.learners)
        entries = [RosterEntry(tidy(name), tidy(ref or "") or None) for name, ref in shown.learners]
        enrolled = visit.services.enrolment.add(teacher, visit.query.get("id", ""), entries)
        if not teacher.username:  # until now they may have been the only person here
            sessions.remember(visit.reply, teacher.id)
        added = visit.render("teacher/class_learners:who_was_added", added=enrolled)
        return fill(visit) | {notice: added, typed: ""}


def _preview(name: str, label: str = "", hint: str = "") -> gr.HTML:
    """Lay out a roster's preview, and the button that adds the learners in it."""
    with gr.Column(elem_classes="previewed"):
        add = gr.Button("Add learners", variant="primary", render=False)
        picker = file_picker("roster", name, add, label, hint)
        add.render()
    picker.input(None, None, add, js=picker_script(name, "buttonName"))
    return picker


def by_code(page: Page) -> Callable[[Visit, SchoolClass], Updates]:
    with page.form() as form:
        code = html()
        with buttons():
            renew, close = gr.Button(), gr.Button("Let nobody else join", elem_classes="plain")

    def show(visit: Visit, about: SchoolClass) -> Updates:
        return {
            code: visit.render("teacher/class_learners:class_code", code=about.code),
            renew: "Change the code" if about.code else "Make a code",
            close: gr.update(visible=bool(about.code)),
        }

    def change(visit: Visit, *, closed: bool) -> Updates:
        classes, class_id = visit.services.classes, visit.query.get("id", "")
        classes.renew_code(visit.person, class_id, closed=closed)
        return show(visit, classes.register(visit.person, class_id, NO_WORK).school_class)

    @form.on(renew.click)
    def renew_code(visit: Visit) -> Updates:
        return change(visit, closed=False)

    @form.on(close.click)
    def close_code(visit: Visit) -> Updates:
        return change(visit, closed=True)

    return show
