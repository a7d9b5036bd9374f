"""Who is practising, and what they can do with their data."""

from collections.abc import Mapping

from storage.person import Person
from ui.pages.frame import View
from ui.services import Services


def page(services: Services, _: Person, __: Mapping[str, str]) -> View:
    return View(("people",), {"everyone": services.people.everyone()})
