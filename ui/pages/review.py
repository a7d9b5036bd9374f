"""The review queue. `review.js` takes the teacher through it with no page load."""

from collections.abc import Collection
from dataclasses import dataclass

from storage.attempts.hand_ins import Assignment
from storage.classes.classes import ClassRegister
from storage.people.person import Person
from storage.reports import review_queue
from storage.reports.review_queue import WaitingHandIn
from ui.pages.classes import registers
from ui.pages.frame import Query, View
from ui.services import Services

LISTED = 300


@dataclass(frozen=True)
class Backlog:
    """Of one assignment, of one class, or of all a teacher's classes."""

    assignment: Assignment | None
    registers: list[ClassRegister]
    waiting: list[WaitingHandIn]
    scoring: int

    def beyond(self, listed: Collection[str]) -> list[WaitingHandIn]:
        return [one for one in self.waiting if one.hand_in.id not in listed][:LISTED]


def page(services: Services, teacher: Person, query: Query) -> View:
    first = services.marking.get(teacher, query["attempt"]).hand_in if "attempt" in query else None
    assignment_id = first.assignment.id if first else query.get("assignment")
    found = backlog(services, teacher, assignment_id, query.get("class"))
    opened = [WaitingHandIn(first, found.registers[0].label(first.learner_id), {})] if first else []
    values = {
        "waiting": opened + found.beyond([first.id] if first else []),
        "scoring": found.scoring,
        "assignment": found.assignment,
        "class_id": query.get("class"),
    }
    return View(("review",), values)


def backlog(
    services: Services, teacher: Person, assignment_id: str | None, class_id: str | None
) -> Backlog:
    assignment = services.assignments.get(teacher, assignment_id) if assignment_id else None
    class_id = assignment.class_id if assignment else class_id
    chosen = (
        [services.classes.register(teacher, class_id)] if class_id else registers(services, teacher)
    )
    only = assignment.id if assignment else None
    every = (one for register in chosen for one in register.hand_ins)
    return Backlog(
        assignment,
        chosen,
        review_queue.waiting(chosen, blind=teacher.blind, assignment_id=only),
        sum(one.scoring and not one.mark for one in every if only in (None, one.assignment.id)),
    )
