"""The first page: one suggested task, and all the others."""

from storage.person import Person
from ui import tasks
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, person: Person, _: Query) -> View:
    tried = services.attempts.tried(person)
    return View(("practice",), {"tried": tried, "suggested": tasks.suggested(tried)})
