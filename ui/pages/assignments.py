"""A learner's page of what is due, handed in and marked."""

from datetime import UTC, datetime

from storage.people.person import Person
from ui.pages.frame import Query, View
from ui.services import Services

NEVER = datetime.max.replace(tzinfo=UTC)


def page(services: Services, learner: Person, query: Query) -> View:
    every = services.assignments.of_learner(learner)
    due = (work for work in reversed(every) if not work.handed_in)
    marked = [work for work in every if work.handed_in and work.counting and work.counting.mark]
    values = {
        "classes": services.classes.of(learner),
        "due": sorted(due, key=lambda work: work.assignment.rules.due_at or NEVER),
        "handed_in": [work for work in every if work.handed_in and work not in marked],
        "marked": marked,
        "code": query.get("code", ""),
    }
    return View(("assignments",), values)
