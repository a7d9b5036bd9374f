"""A learner's page of what is due, handed in and marked."""

from storage.people.person import Person
from storage.reports import learner_assignments
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, learner: Person, query: Query) -> View:
    work = learner_assignments.by_state(services.assignments.of_learner(learner))
    values = {
        "classes": services.classes.of(learner),
        "due": work.due,
        "handed_in": work.handed_in,
        "marked": work.marked,
        "code": query.get("code", ""),
    }
    return View(("assignments",), values)
