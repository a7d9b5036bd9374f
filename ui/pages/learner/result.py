"""One attempt's result, as soon as there is one."""

import time

from storage.people.person import Person
from storage.reports import comparison, word_tries
from ui import tasks
from ui.pages.frame import Query, View
from ui.services import Services

CALM_PLACES, MAX_CALM_SECONDS = 10, 5


def page(services: Services, person: Person, query: Query) -> View:
    name = query.get("attempt", "")
    progress, status = services.attempts.progress(person, name), services.worker.status
    attempt = services.attempts.get(person, name)

    # Far back in a long queue, a page that followed every step would slow those in front.
    due = time.monotonic() + min(progress.ahead // CALM_PLACES, MAX_CALM_SECONDS)

    def stale() -> bool:
        if time.monotonic() < due:
            return False
        return (services.attempts.progress(person, name), services.worker.status) != (
            progress,
            status,
        )

    if not (attempt.result or attempt.finished or attempt.mark):
        waiting = {"attempt": attempt, "status": status, "ahead": progress.ahead}
        return View(("waiting",), waiting, stale)
    last, changes = comparison.with_earlier(
        services.attempts, person, attempt, services.retest_noise
    )
    work = attempt.hand_in and services.assignments.work(person, attempt.hand_in.assignment.id)
    values = {
        "attempt": attempt,
        "last": last,
        "changes": changes,
        "mended": word_tries.said_well(services.attempts.tries(person, attempt.id)),
        "model": None if attempt.hand_in else tasks.in_bank(attempt.task),
        "work": work,
    }
    section = "/assignments" if work else None
    return View(
        ("summary", "answers", "more"), values, None if attempt.finished else stale, section
    )
