"""One class: its assignments, its learners and its settings."""

from storage.classes.classes import NO_WORK
from storage.people.person import Person
from storage.reports import review_queue
from ui.pages.frame import Query, View
from ui.services import Services


def work(services: Services, teacher: Person, query: Query) -> View:
    register = services.classes.register(teacher, query.get("id", ""))
    values = {
        "register": register,
        "waiting": review_queue.waiting_counts(register),
        "handed_in": register.handed_in_counts,
        "own_tasks": services.written_tasks.of(teacher),
    }
    return View(("class_work",), values)


def learners(services: Services, teacher: Person, query: Query) -> View:
    register = services.classes.register(teacher, query.get("id", ""), NO_WORK)
    former = services.enrolment.former(teacher, register.school_class.id)
    return View(("class_learners",), {"register": register, "former": former})


def settings(services: Services, teacher: Person, query: Query) -> View:
    register = services.classes.register(teacher, query.get("id", ""), NO_WORK)
    others = [one for one in services.classes.colleagues(teacher) if one not in register.teachers]
    return View(
        ("class_settings",),
        {"register": register, "colleagues": others, "keep_days": services.keep_days},
    )
