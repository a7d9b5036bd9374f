"""The `oracy` command as a process of its own, and its pages."""

import os
import re
import subprocess
import sys
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

ORACY = [sys.executable, Path(__file__).parents[2] / "app.py"]
expect.set_options(timeout=120_000)


class Server:
    def __init__(self, home, *arguments, **environment):
        self.home, self.command = home, [*ORACY, *arguments]
        self.environment = os.environ | {"ORACY_HOME": str(home)} | environment
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            self.command, env=self.environment, stdout=subprocess.PIPE, text=True
        )
        self.address = re.search(r"https?://[\d.]+:\d+", self.process.stdout.readline())[0]

    def kill(self):
        self.process.kill()
        self.process.communicate()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def assert_usable(page):
    """Wide and light, then narrow and dark."""
    expect(page.locator("h1")).to_be_visible()
    for width, dark in ((1100, False), (390, True)):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("dark => document.body.classList.toggle('dark', dark)", dark)
        page.wait_for_function("document.documentElement.scrollWidth <= innerWidth", timeout=5000)
        # Gradio's colours fade from light to dark, and lack contrast on the way.
        page.evaluate("document.getAnimations().forEach(a => a.transitionProperty && a.finish())")
        found = Axe().run(page, context="main").response["violations"]
        serious = (fault for fault in found if fault["impact"] in ("serious", "critical"))
        faults = [(fault["id"], fault["nodes"][0]["html"]) for fault in serious]
        assert not faults, faults


def unfold(page, name):
    """Gradio builds an accordion's fields as it opens, and loses what is typed in that instant."""
    page.get_by_role("button", name=name).click()
    page.wait_for_timeout(300)


def choose(page, label, name):
    page.get_by_label(label).click()
    page.get_by_role("option", name=name).click()


def keys(page, learner, *pressed):
    """Press them in review with no pause, once the guard against a double press has passed."""
    expect(page.locator("#learner")).to_contain_text(learner)
    page.wait_for_function(
        """performance.now() > document.querySelector('oracy-player')?.opened + 400
        && !document.querySelector('oracy-review').waiting"""
    )
    for key in pressed:
        page.keyboard.press(key)
