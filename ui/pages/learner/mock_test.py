"""The mock test: its start, whichever part is next, and its report."""

from storage.attempts.attempts import ScoringProgress
from storage.people.person import Person
from storage.reports import standing
from ui.pages.frame import Query, View
from ui.pages.learner.task import sheet
from ui.services import Services

LISTED = 10


def page(services: Services, person: Person, query: Query) -> View:
    if "test" not in query:
        return View(("mock_tests",), {"tests": services.mock_tests.latest(person, LISTED)})
    test = services.mock_tests.get(person, query["test"])
    repeated = (part for part in test.to_repeat if str(part) == query.get("part"))
    if part := test.next_part or next(repeated, None):
        return View(("task",), sheet(services, person, test.tasks[part], test.slot(part), test.id))

    def progress() -> list[ScoringProgress]:
        return [services.attempts.progress(person, test.attempts[p].id) for p in test.being_scored]

    drawn, status = progress(), services.worker.status

    def stale() -> bool:
        return any(one.scored for one in drawn) or (progress(), services.worker.status) != (
            drawn,
            status,
        )

    values = {
        "test": test,
        "scoring": test.being_scored,
        "ahead": drawn[0].ahead if drawn else 0,
        "status": status,
        "level": standing.MeanLevel.of(test.levelled),
        "tips": test.tips,
        "hard": standing.hard_sounds(test.attempts.values()),
    }
    return View(("report",), values, stale if test.being_scored else None)
