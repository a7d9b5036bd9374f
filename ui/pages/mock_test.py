"""The mock test: its start, whichever part is next, and its report."""

from storage.attempts.attempts import ScoringProgress
from storage.attempts.mock_tests import MockTest
from storage.people.person import Person
from storage.reports import standing
from ui.pages.frame import Query, View
from ui.pages.task import sheet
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
        return [services.attempts.progress(person, test.attempts[p].id) for p in _scoring(test)]

    drawn, status = progress(), services.worker.status

    def stale() -> bool:
        return any(one.scored for one in drawn) or (progress(), services.worker.status) != (
            drawn,
            status,
        )

    values = {
        "test": test,
        "scoring": _scoring(test),
        "ahead": drawn[0].ahead if drawn else 0,
        "status": status,
        "level": standing.MeanLevel.of(test.levelled),
        "tips": _tips(test),
        "hard": standing.hard_sounds(test.attempts.values()),
    }
    return View(("report",), values, stale if _scoring(test) else None)


def _tips(test: MockTest) -> dict[str, int]:
    """Each part's first that no earlier part gave, with that part."""
    tips: dict[str, int] = {}
    for part, attempt in sorted(test.attempts.items()):
        feedback = attempt.result and attempt.result.feedback
        new = [tip.text for tip in (feedback.tips if feedback else ()) if tip.text not in tips]
        tips |= dict.fromkeys(new[:1], part)
    return tips


def _scoring(test: MockTest) -> list[int]:
    return [part for part, a in test.attempts.items() if not (a.result or a.finished)]
