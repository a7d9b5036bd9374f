"""Adding learners in Chromium: the preview, the teacher's choices, and what is stored."""

import pytest
from playwright.sync_api import expect

from tests.servers import free_port
from tests.ui.running import Server, assert_usable, press
from tests.workbooks import xlsx

TAG = '"><img/src=x>'


@pytest.fixture
def page(browser, tmp_path):
    """A new class's Learners page."""
    server = Server(tmp_path / "home", "--no-browser", "--port", free_port())
    try:
        page, errors = browser.new_page(base_url=server.address), []
        page.set_default_timeout(120_000)
        page.on("pageerror", errors.append)
        page.request.post("/oracy/people", data={"name": "Ms Oh"})
        page.request.post("/oracy/me/teach")
        page.goto(page.request.post("/oracy/classes", data={"name": "7B"}).json()["go"])
        yield page
        page.close()
        assert errors == []
    finally:
        server.kill()


def test_a_teacher_checks_and_corrects_a_roster_before_anybody_is_added(page, tmp_path):
    rows = [["Called", "Family", "Code"], ["Bo", "Ek", "007"], [TAG, "Ng", 8], ["Di", "Wu", 9]]
    (file := tmp_path / "a.xlsx").write_bytes(
        xlsx(Notes=[["x"]], Class=[*rows, ["Total", None, 3]])
    )
    page.locator("[type=file]").set_input_files(file)
    expect(page.locator(".notice")).to_contain_text("Several sheets")
    choices = [("sheet", "Class"), ("heading_row", "1")]
    choices += [("use-A", "first"), ("use-B", "last"), ("use-C", "id")]
    for key, value in choices:
        page.locator(f"[data-key={key}]").select_option(value)
        expect(page.locator("[aria-busy=true][data-part]")).to_have_count(0)
    page.get_by_role("checkbox", name="Di Wu").click()
    expect(page.locator("[data-part=passed-over] li")).to_contain_text(["You left it out", "total"])
    expect(page.locator("[data-part=learners] li")).to_have_text(
        ["Row 2 Bo Ek 007", f"Row 3 {TAG} Ng 8"]
    )
    assert_usable(page)
    press(page, "Add 2 learners")
    press(page, "Close")
    expect(page.locator("#learners summary .grow")).to_have_text([f"{TAG} Ng 8", "Bo Ek 007"])

    page.get_by_text("Add learners").click()
    page.locator("textarea").fill("Name\tID\nCy Fox\t007")
    press(page, "Check these names")
    expect(page.locator(".problem[data-part=outcome]")).to_contain_text("Bo Ek")
    page.locator("textarea").fill("Ek, Bo\nCy Fox")
    expect(page.locator(".roster")).to_have_count(0)
    press(page, "Check these names")
    expect(page.locator(".roster")).to_contain_text("Already in this class: Bo Ek")
    expect(page.get_by_role("button", name="Add 1 learner")).to_be_visible()
    page.reload()
    expect(page.locator("#learners h2")).to_have_text("2 learners")
