"""Earlier attempts, newest first."""

from collections.abc import Mapping

from storage.person import Person
from ui.pages.frame import View
from ui.services import Services

PER_PAGE = 25


def page(services: Services, person: Person, query: Mapping[str, str]) -> View:
    asked = query.get("page", "")
    number = max(int(asked[:6]), 1) if asked.isdecimal() else 1
    attempts = services.attempts.history(person, (number - 1) * PER_PAGE, PER_PAGE + 1)
    values = {"attempts": attempts[:PER_PAGE], "page": number, "more": len(attempts) > PER_PAGE}
    return View(("history",), values)
