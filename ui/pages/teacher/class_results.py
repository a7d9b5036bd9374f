"""A class's levels and change, delivery against content, and its hardest sounds."""

from storage.people.person import Person
from storage.reports import class_standing
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, teacher: Person, query: Query) -> View:
    register = services.classes.register(teacher, query.get("id", ""))
    rows = class_standing.rows(register, services.retest_noise, blind=teacher.blind)
    services.marking.record_shown(teacher, register.counting)
    recent = class_standing.recent(rows)
    sounds = services.classes.sounds(teacher, register.school_class.id, [one.id for one in recent])
    values = {
        "register": register,
        "rows": rows,
        "over_time": class_standing.over_time(register, rows),
        "sides": class_standing.sides(rows),
        "hard": class_standing.hard_sounds(recent, sounds),
    }
    return View(("class_results",), values)
