"""A teacher's classes, and making one."""

from storage.people.person import Person
from storage.reports import review_queue
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, teacher: Person, _: Query) -> View:
    registers = services.classes.registers(teacher)
    each = [(one, review_queue.waiting_counts(one).total()) for one in registers]
    return View(("classes",), {"classes": each})
