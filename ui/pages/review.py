"""The review queue. `review.js` takes the teacher through it with no page load."""

from storage.person import Person
from ui import review_queue
from ui.pages.classes import registers
from ui.pages.frame import Query, View
from ui.services import Services

LISTED = 300


def page(services: Services, teacher: Person, query: Query) -> View:
    first = services.marking.get(teacher, query["attempt"]) if "attempt" in query else None
    assignment = first.hand_in.assignment if first else None
    if "assignment" in query and not first:
        assignment = services.assignments.get(teacher, query["assignment"])
    class_id = assignment.class_id if assignment else query.get("class")
    chosen = (
        [services.classes.register(teacher, class_id)] if class_id else registers(services, teacher)
    )
    only = assignment.id if assignment else None
    waiting = review_queue.waiting(chosen, blind=teacher.blind, assignment_id=only)
    if first:
        others = (one for one in waiting if one.hand_in.id != first.hand_in.id)
        waiting = [
            review_queue.Waiting(first.hand_in, chosen[0].label(first.hand_in.learner_id), {}),
            *others,
        ]
    every = (one for register in chosen for one in register.hand_ins)
    values = {
        "waiting": waiting[:LISTED],
        "later": len(waiting[LISTED:]),
        "scoring": sum(one.scoring for one in every if only in (None, one.assignment.id)),
        "assignment": assignment,
        "class_id": class_id,
    }
    return View(("review",), values)
