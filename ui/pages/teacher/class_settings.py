"""A class's settings: its name, how long recordings are kept, its teachers, and deleting it."""

from collections.abc import Callable

import gradio as gr

from engine.errors import InputError
from storage.attempts import MAX_KEEP_DAYS
from storage.classes.classes import ClassRegister
from storage.people.person import Person
from ui.components.forms import buttons, confirmation, dropdown, fold, line, whole_number
from ui.components.html import html, text
from ui.pages.page import Go, Page, Updates
from ui.pages.visit import Visit

COUNTED = "Counted from handing in, marked or not. Results and marks stay."
REMOVED = "They will no longer see this class or its marks. Only one of its teachers can undo that."
DELETED = "Its assignments, recordings and marks will be deleted. Learners keep their own practice."


def build(page: Page) -> Callable[[Visit, ClassRegister], Updates]:
    with page.form("card") as form:
        name = line("Name of the class")
        days = line("Delete recordings after this many days")
        save = gr.Button("Save", variant="primary")
    show_teachers = _teachers(page)
    with confirmation("Delete this class", DELETED), page.form() as deleting:
        yes = gr.Button("Yes, delete", variant="stop")

    def show(visit: Visit, register: ClassRegister) -> Updates:
        about, limit = register.school_class, visit.services.keep_days
        at_most = f"The school deletes every recording after {limit} days in any case."
        hint = f"{COUNTED} {at_most if limit else 'Empty keeps them.'}"
        own = {name: about.name, days: gr.update(value=str(about.keep_days or ""), info=hint)}
        return own | show_teachers(visit, register)

    @form.on([save.click, name.submit, days.submit], [name, days])
    def change(visit: Visit, name: str, typed: object) -> None:
        days = whole_number(typed, "the days", MAX_KEEP_DAYS)
        visit.services.classes.change(visit.person, visit.query.get("id", ""), name, days)

    @deleting.on(yes.click)
    def delete(visit: Visit) -> Go:
        visit.services.classes.delete(visit.person, visit.query.get("id", ""))
        return Go("/classes")

    return show


def _teachers(page: Page) -> Callable[[Visit, ClassRegister], Updates]:
    with page.form("card") as form:
        listed = html()
        with buttons() as sharing:
            colleague, add = dropdown("Another teacher"), gr.Button("Share this class")
        with fold("Remove a teacher, or leave this class", "erase") as removing:
            leaving = gr.Radio(label="The teacher to remove")
            text(REMOVED)
            remove = gr.Button("Yes, remove", variant="stop")

    def show(visit: Visit, register: ClassRegister) -> Updates:
        teachers, everyone = register.teachers, visit.services.classes.colleagues(visit.person)
        others = [one for one in everyone if one not in teachers]
        return {
            listed: visit.render("teacher/class_teachers", teachers=teachers, others=others),
            sharing: gr.update(visible=bool(others)),
            colleague: _choose(visit, others),
            removing: gr.update(visible=len(teachers) > 1, open=False),
            leaving: _choose(visit, teachers),
        }

    @form.on(add.click, [colleague])
    def share(visit: Visit, teacher_id: str | None) -> None:
        if not teacher_id:
            raise InputError("Choose another teacher.")
        visit.services.classes.share(visit.person, visit.query.get("id", ""), teacher_id)

    @form.on(remove.click, [leaving])
    def unshare(visit: Visit, teacher_id: str | None) -> Go | None:
        if not teacher_id:
            raise InputError("Choose the teacher to remove.")
        visit.services.classes.unshare(visit.person, visit.query.get("id", ""), teacher_id)
        return Go("/classes") if teacher_id == visit.person.id else None

    return show


def _choose(visit: Visit, teachers: list[Person]) -> Updates:
    def label(one: Person) -> str:
        apart = "you" if one.id == visit.person.id else one.username
        return f"{one.name} ({apart})" if apart else one.name

    return gr.update(choices=[(label(one), one.id) for one in teachers], value=None)
