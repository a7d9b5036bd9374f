"""What a learner does in the browser, for the tests to share."""

import pytest
from playwright.sync_api import expect

from storage.attempts.queue import Queue
from tests.ui.running import press

SLIP = "I want to stay in big city with my cat. She have a little mouse and she eat only fish."


# A learner has three seconds to get ready, and would wait for them.
NO_COUNTDOWN = "document.querySelector('oracy-recorder').setup.prepare = 0"


def plant(services, scored, notes=None):
    """Give the next job this result. With `notes`, its feedback is still to come."""
    queue = Queue(services.database)
    queue.save(queue.take(), scored, "", notes)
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


def record(page, button="Record"):
    expect(page.get_by_role("button", name=button, exact=True)).to_be_visible()
    page.evaluate(NO_COUNTDOWN)
    press(page, button)


def until_recorded(page, seconds):
    """Of a 20-second answer."""
    timer = "document.querySelector('[data-state=recording] [role=timer]')?.innerText"
    page.wait_for_function(f"{timer} < '0:{21 - seconds}'")
