"""How far the model agrees with a teacher, and adjusting their classes' levels."""

from engine.marks import adjustment
from storage.people.person import Person
from storage.reports import agreement
from ui.pages.frame import Query, View
from ui.services import Services

ROWS = {
    "Levels, marked blind": ("blind", False),
    "Levels that you changed": ("edited", False),
    "Readings, marked blind": ("blind", True),
    "Readings that you changed": ("edited", True),
}


def page(services: Services, teacher: Person, _: Query) -> View:
    given, fingerprint = services.marking.given_marks(teacher), services.worker.fingerprint
    values = {
        "rows": [
            (name, reading, found)
            for name, (kind, reading) in ROWS.items()
            if (found := agreement.with_model(given, kind, reading=reading))
        ],
        "accepted": agreement.count_accepted(given),
        "proposal": agreement.proposal(given, fingerprint),
        "needs": (adjustment.MIN_MARKS, adjustment.MIN_LEARNERS),
        "adjusted": [one for one in services.classes.of(teacher) if one.adjustment],
        "fingerprint": fingerprint,
    }
    return View(("agreement",), values)
