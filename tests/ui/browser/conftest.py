"""A learner's browser, on one computer. The teachers' and researchers' tests have their own."""

import re

import pytest
from playwright.sync_api import expect

from engine.bundle import Bundle
from storage.db.database import Database
from tests.speech import write
from tests.ui.running import QUICK
from tests.ui.tab import built
from ui.services import Services


@pytest.fixture
def services(tmp_path):
    services = built().state.services = Services(Database(tmp_path / "home"), Bundle.open())
    services.worker._ready = services.worker._preloaded = True
    return services


@pytest.fixture(scope="module")
def context(browser, address):
    """Shared, so that Gradio's scripts are fetched and compiled once."""
    with browser.new_context(base_url=address) as context:
        context.set_default_timeout(QUICK)
        yield context


@pytest.fixture
def page(context, services):
    context.clear_cookies()
    context.grant_permissions(["microphone"])
    page, asked, errors = context.new_page(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
    yield page
    own = (re.match(r"http://127.0.0.1:\d+/", page.url)[0], "data:", "blob:")
    page.close()
    assert [url for url in asked if not url.startswith(own)] == []
    assert errors == []


@pytest.fixture
def score(page, services, assessor):
    """Score what waits with the real models. The LLM and the grammar model take the longest."""

    def score(waiting="#waiting", *, explained=False):
        expect(page.locator(waiting)).to_be_visible()
        services.worker._downloaded = explained
        services.worker.work(assessor)

    return score


@pytest.fixture
def upload(page, tmp_path):
    def upload(samples, name="answer.wav"):
        page.locator("input[type=file]").set_input_files(path := write(tmp_path / name, samples))
        return path

    return upload
