"""The review queue. `review.js` takes the teacher through it with no page load."""

from storage.people.person import Person
from storage.reports import review_queue
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, teacher: Person, query: Query) -> View:
    first = services.marking.get(teacher, query["attempt"]).hand_in if "attempt" in query else None
    assignment_id = first.assignment.id if first else query.get("assignment")
    found = review_queue.backlog(
        services.classes, services.assignments, teacher, assignment_id, query.get("class")
    )
    values = {
        "waiting": found.starting_with(first),
        "scoring": found.scoring,
        "assignment": found.assignment,
        "class_id": query.get("class"),
    }
    return View(("review",), values)
