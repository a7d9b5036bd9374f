"""One attempt's result, as soon as there is one."""

from collections.abc import Mapping

from storage.person import Person
from ui import change, tasks, word_tries
from ui.pages.frame import View
from ui.services import Services

LOOK_BACK = 5  # attempts at this task, for one that can be compared


def page(services: Services, person: Person, query: Mapping[str, str]) -> View:
    attempt = services.attempts.get(person, query.get("attempt", ""))
    status = services.worker.status

    def stale() -> bool:
        now = services.attempts.get(person, attempt.id)
        return (now.state, now.result, services.worker.status) != (
            attempt.state,
            attempt.result,
            status,
        )

    if not (attempt.result or attempt.finished):
        return View(("waiting",), {"attempt": attempt, "status": status}, stale)
    earlier = services.attempts.before(person, attempt, LOOK_BACK)
    compared = ((other, found) for other in earlier if (found := change.changes(other, attempt)))
    last, changes = next(compared, (None, []))
    values = {
        "attempt": attempt,
        "last": last,
        "changes": changes,
        "mended": word_tries.mended(services.attempts.tries(person, attempt.id)),
        "model": tasks.in_bank(attempt.task),
    }
    return View(("summary", "answers", "more"), values, None if attempt.finished else stale)
