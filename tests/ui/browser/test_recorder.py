"""Recording an answer in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.school import reading, said
from tests.speech import RICH, SENTENCE
from tests.ui.browser.learner import plant, record, tab_to, until_recorded
from tests.ui.running import assert_usable, press, unfold
from ui.server.guard import EVENTS


def test_recording_by_keyboard_alone_then_a_word_and_another_try(page, score):
    page.goto("/task?id=read-town")
    page.locator("oracy-check summary").press("Enter")
    expect(page.get_by_text("We can hear you well")).to_be_visible()
    assert_usable(page)
    tab_to(page, "Record")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Get ready")).to_be_visible()
    page.evaluate("document.querySelector('oracy-recorder').setup.seconds[0] = 7")
    expect(page.get_by_text("Recorded. Listen to it")).to_be_visible()  # it stopped by itself
    page.wait_for_function("document.querySelector('audio').duration > 6")
    tab_to(page, "Send now")
    page.keyboard.press("Enter")
    score()
    expect(page.locator(".word:not(.inserted)")).to_have_text(SENTENCE.split())
    expect(page.get_by_text("Some answers are missing")).to_be_visible()
    expect(page.locator("[inert] .word")).to_have_count(0)

    page.locator(".word", has_text="library").first.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name="opens").locator(".phone").nth(1)).to_have_text(
        re.compile(r"/p/\s+(Good|Excellent)")
    )
    page.keyboard.press("Enter")  # says it again
    expect(page.locator(".try")).to_contain_text("Try 1")
    page.keyboard.press("Escape")
    expect(page.locator(".word:focus")).to_have_text("opens")

    page.get_by_role("link", name="Try again").press("Enter")
    press(page, "Record")  # after the same countdown, so that it hears the same words
    until_recorded(page, 7)
    press(page, "Send now")  # without Stop
    score()
    expect(page.locator("#compared .change")).to_have_text(["About the same"] * 3)
    page.wait_for_function("document.querySelector('audio').duration > 6.8")


def test_send_straight_after_stop_loses_none_of_the_recording(page, services):
    page.goto(f"/task?text={SENTENCE}")
    record(page)
    until_recorded(page, 2)
    page.get_by_role("button", name="Stop").dblclick()  # which must not send it
    page.route("**/oracy/recordings", lambda route: route.abort())
    press(page, "Record again")
    expect(page.get_by_text("Keep talking")).to_be_visible()
    page.unroute("**/oracy/recordings")
    until_recorded(page, 4)
    # In one breath, so that the last second is still on its way.
    page.evaluate("for (const _ of [1, 2]) document.querySelector('[data-do=main]').click()")
    page.wait_for_url(re.compile("/result"), timeout=10_000)  # not the timer's doing
    plant(services, reading(said("I think so")))
    page.wait_for_function("document.querySelector('audio')?.duration > 3.8")


@pytest.mark.parametrize(
    ("fault", "advice"), [(None, "allow the microphone"), ("NotFoundError", "Plug one in")]
)
def test_a_blocked_or_missing_microphone_says_what_to_do(page, fault, advice):
    page.context.grant_permissions([])
    page.context.clear_permissions()
    if fault:
        refuse = f"() => Promise.reject(new DOMException('', '{fault}'))"
        page.add_init_script(f"navigator.mediaDevices.getUserMedia = {refuse}")
    page.goto("/task?id=bread")
    press(page, "Start")
    expect(page.locator(".recorder .problem")).to_contain_text(advice)
    expect(page.get_by_role("button", name="Upload a file")).to_be_visible()


def test_a_recording_goes_on_when_the_server_is_lost_and_comes_back(page, services):
    services.worker._ready = False  # so that the page keeps asking how the models are doing
    page.goto(f"/task?text={SENTENCE}")
    record(page)
    until_recorded(page, 1)
    page.on("dialog", lambda dialog: pytest.fail("The learner is asked whether to leave"))
    with page.expect_event("requestfailed"):
        page.route(re.compile(EVENTS), lambda route: route.abort(), times=1)
    page.wait_for_event("response", lambda reply: EVENTS in reply.url)  # it asks again
    press(page, "Stop")
    press(page, "Send")
    expect(page.locator("#waiting")).to_be_visible()


def test_a_long_text_keeps_its_paragraphs_stays_in_sight_and_is_found_again_unsent(page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto("/")
    unfold(page, "Your own")
    page.get_by_label("A text to read aloud").check()
    page.get_by_label("Your question or text").fill(text := "\n\n".join([RICH] * 3))
    press(page, "Use this")
    assert page.locator(".prompt.long").inner_text() == text
    record(page)
    expect(page.get_by_role("button", name="Stop")).to_be_in_viewport()
    assert 0 <= page.locator(".prompt.long").bounding_box()["y"] < 350
    page.wait_for_function("document.querySelector('oracy-recorder').take.upload?.saved")
    press(page, "Stop")
    expect(page.get_by_text("Recorded. Listen to it")).to_be_visible()
    page.get_by_role("link", name="Practice").click()
    page.locator("#unsent a").click()
    expect(page.get_by_text("Saved, and not sent yet")).to_be_visible()
    page.get_by_role("link", name="Practice").click()
    unfold(page, "Delete one of these")
    assert_usable(page)
    press(page, "Yes, delete")
    expect(page.locator("#unsent")).to_be_hidden()
