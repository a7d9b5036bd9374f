"""The level over time and by part, and the sounds that most need work."""

from storage.people.person import Person
from storage.reports import standing
from ui.pages.frame import Query, View
from ui.services import Services

CHARTED = 100


def page(services: Services, person: Person, query: Query) -> View:
    attempts = services.attempts.history(person, 0, CHARTED)
    levels = standing.rolling_by_part(attempts)
    part = next((part for part in levels if str(part) == query.get("part")), None)
    values = {
        "overall": standing.rolling(attempts),
        "levels": levels,
        "part": part,
        "reading": standing.recent_reading(attempts),
        "hard": standing.hard_sounds(attempts[: standing.RECENT]),
        "begun": bool(attempts),
    }
    return View(("progress",), values)
