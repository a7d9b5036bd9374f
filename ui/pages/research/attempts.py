"""The attempts that a researcher may see: figures over them all, and a view inside one."""

from engine.research import predictions
from engine.research.table import Table
from storage.people.person import Person
from ui.pages.frame import Query, View
from ui.pages.learner.history import PER_PAGE, page_number
from ui.scoring.inspections import VIEWS
from ui.services import Services

CHARTED = 5_000
OFFERED = 50  # attempts to take content from


def page(services: Services, person: Person, query: Query) -> View:
    if "attempt" in query:
        return _inside(services, person, query["attempt"])
    number = page_number(query)
    cases = services.research.cases(person, (number - 1) * PER_PAGE, PER_PAGE + 1)
    values = {"cases": cases[:PER_PAGE], "page": number, "more": len(cases) > PER_PAGE}
    return View(("research",), values)


def figures(services: Services, person: Person, _: Query) -> View:
    every = services.research.predictions(person, CHARTED)
    values = {
        "every": every,
        "attempts": Table.of(one.model_dump(exclude={"overall_mark"}) for one in every),
        "shares": predictions.shares(every),
        "agreement": predictions.agreement(every),
    }
    return View(("research_figures",), values)


def _inside(services: Services, person: Person, attempt_id: str) -> View:
    case = services.research.case(person, attempt_id)
    inspection = services.inspections.of(case) if case.attempt else None
    done = inspection.done if inspection else {}
    others = services.research.predictions(person, OFFERED)
    values = {
        "case": case,
        "done": done,
        "bundle": services.bundle_name,
        "fingerprint": services.worker.fingerprint,
        "others": [one for one in others if one.id != case.id],
    }
    working = inspection and len(done) < len(VIEWS)
    stale = (lambda: len(services.inspections.of(case).done) != len(done)) if working else None
    return View(("case", "inside", "what_if"), values, stale)
