"""One assignment, for its teacher: who has handed in, its rules, and uploading recordings."""

import time

from storage.classes.classes import work_at
from storage.people.person import Person
from ui.pages.frame import Query, View
from ui.services import Services

REDRAW_SECONDS = 2


def page(services: Services, teacher: Person, query: Query) -> View:
    assignment = services.assignments.get(teacher, query.get("id", ""))
    register = services.classes.register(teacher, assignment.class_id, work_at(assignment.id))
    rows = [(member, register.work(member.person.id, assignment)) for member in register.learners]
    services.marking.record_shown(teacher, (work.counting for _, work in rows))
    scoring, drawn = any(one.scoring for _, work in rows for one in work.hand_ins), time.monotonic()
    stale = (lambda: time.monotonic() > drawn + REDRAW_SECONDS) if scoring else None
    return View(("assignment", "assignment_tools"), {"assignment": assignment, "rows": rows}, stale)
