"""What a learner does in the browser, for the tests to share."""

import pytest
from playwright.sync_api import expect

from storage.attempts.queue import Queue
from tests.ui.running import press

SLIP = "I want to stay in big city with my cat. She have a little mouse and she eat only fish."
NEVER = 300  # seconds: a timer that must not run out, however slow the machine


def plant(services, scored, notes=None, scored_by=""):
    """Give the next job this result. With `notes`, its feedback is still to come."""
    queue = Queue(services.database)
    queue.save(queue.take(), scored, scored_by, notes)
    services.worker.changes += 1


def tab_to(page, name):
    for _ in range(60):
        if (
            page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText")
            == name
        ):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {name}")


def set_timers(page, prepare, seconds=NEVER):
    """How long the recorder counts down, and then records, from its next question on."""
    page.locator("oracy-recorder[data-state]").evaluate(
        "({ setup }, times) => { setup.prepare = times[0]; setup.seconds.fill(times[1]); }",
        [prepare, seconds],
    )


def record(page, button="Record", prepare=0, seconds=NEVER):
    expect(page.get_by_role("button", name=button, exact=True)).to_be_visible()
    set_timers(page, prepare, seconds)
    press(page, button)


def until_recorded(page, seconds):
    """Of an answer that `record` began."""
    left = "{}:{:02}".format(*divmod(NEVER - seconds, 60))
    timer = "document.querySelector('[data-state=recording] [role=timer]')?.innerText"
    page.wait_for_function(f"{timer} <= '{left}'")
