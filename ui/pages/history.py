"""Earlier attempts, newest first."""

from storage.people.person import Person
from ui.pages.frame import Query, View
from ui.services import Services

PER_PAGE = 25


def page(services: Services, person: Person, query: Query) -> View:
    number = page_number(query)
    attempts = services.attempts.history(person, (number - 1) * PER_PAGE, PER_PAGE + 1)
    values = {"attempts": attempts[:PER_PAGE], "page": number, "more": len(attempts) > PER_PAGE}
    return View(("history",), values)


def page_number(query: Query) -> int:
    asked = query.get("page", "")
    return max(int(asked[:6]), 1) if asked.isdecimal() else 1
