"""A teacher's classes, and making one."""

from storage.classes.classes import ClassRegister
from storage.people.person import Person
from storage.reports import review_queue
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, teacher: Person, _: Query) -> View:
    each = [(one, review_queue.waiting([one], blind=True)) for one in registers(services, teacher)]
    return View(("classes",), {"classes": each})


def registers(services: Services, teacher: Person) -> list[ClassRegister]:
    return [services.classes.register(teacher, one.id) for one in services.classes.of(teacher)]
