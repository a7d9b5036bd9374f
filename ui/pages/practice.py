"""The first page: one suggested task, and all the others."""

from storage.people.person import Person
from ui import tasks
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, person: Person, _: Query) -> View:
    tried = services.attempts.tried(person)
    unsent = {one.slot: one for one in services.recordings.unsent(person) if one.task}
    values = {"tried": tried, "suggested": tasks.suggested(tried), "unsent": unsent.values()}
    return View(("practice",), values)
