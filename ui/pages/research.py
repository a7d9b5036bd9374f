"""The attempts that a researcher may see."""

from storage.person import Person
from ui.pages.frame import Query, View
from ui.pages.history import PER_PAGE, page_number
from ui.services import Services


def page(services: Services, researcher: Person, query: Query) -> View:
    if "attempt" in query:
        return View(("case",), {"case": services.research.case(researcher, query["attempt"])})
    number = page_number(query)
    cases = services.research.cases(researcher, (number - 1) * PER_PAGE, PER_PAGE + 1)
    return View(
        ("research",), {"cases": cases[:PER_PAGE], "page": number, "more": len(cases) > PER_PAGE}
    )
