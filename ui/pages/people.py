"""Who is practising, their account, and what they can do with their data."""

from storage.people.person import Person
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, person: Person, _: Query) -> View:
    values = {"classes": services.classes.of(person)}
    if services.school:
        return View(("account",), values)
    everyone = services.people.everyone() or services.people.add_first()
    return View(("names", "account"), values | {"everyone": everyone})
