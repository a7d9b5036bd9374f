"""The app as a learner uses it: a real server, the real models and Chromium."""

import re
import subprocess
from itertools import count
from statistics import fmean
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from engine.audio.samples import as_wav
from tests.servers import free_port
from tests.speech import RICH, SENTENCE, say, silence, write
from tests.ui.running import Server, assert_usable, press
from ui import tasks

SLIP = "I want to stay in big city with my cat. She have a little mouse and she eat only fish."
_learners = count()


@pytest.fixture(scope="module")
def server(browser, assessor, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("home"), "--no-browser", "--port", free_port())
    yield server
    server.kill()


@pytest.fixture
def page(browser, server):
    """A new learner's."""
    page = browser.new_page(base_url=server.address, permissions=["microphone"])
    page.set_default_timeout(120_000)
    page.request.post("/oracy/people", data={"name": f"Learner {next(_learners)}"})
    asked, errors = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on(
        "console", lambda line: "Content Security Policy" in line.text and errors.append(line.text)
    )
    yield page
    page.close()
    assert [url for url in asked if not url.startswith((server.address, "data:", "blob:"))] == []
    assert errors == []


@pytest.fixture
def upload(page, tmp_path):
    def upload(samples, name="answer.wav"):
        page.locator("input[type=file]").set_input_files(path := write(tmp_path / name, samples))
        return path

    return upload


def tab_to(page, name):
    for _ in range(60):
        if (
            page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText")
            == name
        ):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {name}")


def until_recorded(page, seconds):
    """Of a 20-second answer."""
    timer = "document.querySelector('[data-state=recording] [role=timer]')?.innerText"
    page.wait_for_function(f"{timer} < '0:{21 - seconds}'")


def test_an_upload_is_scored_and_outlives_a_crash(page, server, upload):
    page.goto("/")
    page.get_by_text("Your opinion", exact=True).click()
    assert_usable(page)
    page.get_by_role("link", name="City or countryside").click()
    answer = upload(say(RICH), "answer.mp3")
    press(page, "Send")
    page.wait_for_url(re.compile("/result"))
    expect(page.locator("#waiting, #writing")).to_be_visible()
    server.kill()  # before the result is all there
    server.start()
    expect(page.locator("#rationale")).to_be_visible(timeout=240_000)  # with no help
    page.goto("/history")
    assert_usable(page)
    page.get_by_role("link", name="City or countryside").click()

    expect(page.locator("#level")).to_have_text("B2+ or above")
    expect(page.locator("#rationale")).to_contain_text(re.compile("very clear|excellent"))
    assert page.locator(".word").count() == pytest.approx(len(RICH.split()), abs=2)
    recording = page.locator("audio").get_attribute("src").removesuffix("/sound")
    assert page.request.get(recording).body() == answer.read_bytes()
    expect(page.locator("#model")).to_contain_text("Model-written")
    with page.expect_response("**/voice") as voice:
        page.locator(".phrases button").first.click()
    assert voice.value.header_value("content-type") == "audio/wav"
    expect(page.locator("oracy-plot")).to_be_hidden()
    page.get_by_text("Pace, pauses and pitch").click()
    page.locator("oracy-plot").scroll_into_view_if_needed()
    expect(page.locator("oracy-plot .legendtext")).to_contain_text(["Pace", "Pitch"])
    assert_usable(page)


def test_recording_by_keyboard_alone_then_a_word_and_another_try(page):
    page.goto("/task?id=read-town")
    page.locator("oracy-check summary").press("Enter")
    expect(page.get_by_text("We can hear you well")).to_be_visible()
    assert_usable(page)
    tab_to(page, "Record")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Get ready")).to_be_visible()
    page.evaluate("document.querySelector('oracy-task').setup.seconds[0] = 7")
    expect(page.get_by_text("Recorded. Listen to it")).to_be_visible()  # it stopped by itself
    page.wait_for_function("document.querySelector('audio').duration > 6")
    tab_to(page, "Send now")
    page.keyboard.press("Enter")
    expect(page.locator(".word:not(.inserted)")).to_have_text(SENTENCE.split())
    expect(page.get_by_text("Some answers are missing")).to_be_visible()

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
    press(page, "Record")
    until_recorded(page, 7)
    press(page, "Send now")  # without Stop
    expect(page.locator("#compared .change")).to_have_text(["About the same"] * 3)
    page.wait_for_function("document.querySelector('audio').duration > 6.8")


def test_send_straight_after_stop_loses_none_of_the_recording(page):
    page.goto(f"/task?text={SENTENCE}")
    press(page, "Record")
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
    page.wait_for_function("document.querySelector('audio')?.duration > 3.8")


def test_a_misheard_word_is_fixed_heard_and_mended(page, upload):
    page.goto("/task?id=city-or-country")
    upload(say(SLIP))
    press(page, "Send")
    expect(page.locator(".transcript ins").first).to_have_text(re.compile("Better: (a|the|has)"))
    page.locator(".word", has_text="mouse").click()
    page.get_by_text("I said a different word").click()
    page.get_by_label("The word that you meant").fill("mouth")
    press(page, "Score that word")
    word = page.locator(".word", has_text="mouth")
    word.click()
    expect(page.locator(".phone").last).to_have_text(re.compile(r"/θ/\s+Heard as /s/"))
    for button, route in (("Hear yourself", "sound"), ("Hear the model voice", "voice")):
        with page.expect_response(re.compile(rf"/{route}\?")) as sound:
            press(page, button)
        assert sound.value.ok
    said_well = page.request.get(sound.value.url).body()
    file = {"name": "mouth.wav", "mimeType": "audio/wav", "buffer": said_well}
    page.locator("dialog input[type=file]").set_input_files(file)
    expect(page.locator(".try .change")).to_have_text("Better")
    assert_usable(page)
    press(page, "Close")
    expect(word).to_have_class(re.compile("mended"))
    page.route("**/words/**", lambda route: route.abort(), times=1)
    word.click()
    expect(page.get_by_role("dialog")).to_contain_text("not answering")
    press(page, "Close")
    page.get_by_role("link", name="Practise this sound").click()
    expect(page.locator("h1")).to_have_text("The sound /θ/")
    expect(page.locator(".prompt").nth(1)).to_have_text("mouth.")


def test_an_answer_to_something_else_is_doubted_until_the_learner_says(page, upload):
    page.goto("/")
    page.get_by_text("Your own", exact=True).click()
    page.get_by_label("Your question or text").fill("Should students use phones at school?")
    press(page, "Use this")
    upload(say("My mother is very good cook. We mix flour and sugar, and then we bake the cake."))
    press(page, "Send")
    expect(page.locator(".notice").first).to_contain_text("may not answer the question")
    result = page.url
    page.get_by_role("link", name="Progress").click()
    expect(page.get_by_text("your level will be here")).to_be_visible()
    page.goto(result)
    press(page, "I did answer the question")
    expect(page.locator("#overruled")).to_be_visible()
    page.get_by_role("link", name="Progress").click()
    expect(page.locator("#level")).to_be_visible()


def test_a_mock_test_survives_a_reload_and_asks_again_for_a_part_with_no_level(page, upload):
    def sample(part, number=0):
        words = tasks.bank()[part].tasks[0].samples[number].replace("live", "stay").split()
        return say(" ".join(words[:30]))

    def answer_part(part, *answers):
        press(page, f"Start part {part}")
        for samples in answers:
            upload(samples)
            expect(page.get_by_text("answer.wav")).to_be_visible()
            page.locator("[data-do=main]").click()

    page.goto("/mock")
    assert_usable(page)
    press(page, "Start the test")
    press(page, "Start part 1")
    until_recorded(page, 2)  # after the question was read out, and the countdown
    press(page, "Stop")
    expect(page.locator("[aria-current=step]")).to_have_text("2", timeout=8000)  # not the timer's
    page.reload()
    press(page, "Go on with part 1")  # and not with the answer that was whole
    for number in range(1, 6):
        expect(page.locator("[aria-current=step]")).to_have_text(str(number + 1))
        upload(sample(1, number) if number == 1 else silence(1))
        expect(page.get_by_text("answer.wav")).to_be_visible()
        page.locator("[data-do=main]").click()
    answer_part(2, say(SENTENCE), *[silence(1)] * 7)
    expect(page.locator("h1")).to_have_text("Your opinion")
    page.goto("/mock")
    page.get_by_role("link", name="Go on with part 3").click()
    answer_part(3, say("I like the city."))
    answer_part(4, sample(4))
    answer_part(5, sample(5), *[silence(1)] * 4)

    expect(page.locator(".notice")).to_contain_text("We need part 3 again")
    expect(page.locator("#level")).to_be_hidden()
    page.get_by_role("link", name="Do part 3 again").click()
    answer_part(3, sample(3))
    expect(page.locator("#level")).to_be_visible()
    sides = [float(cell) for cell in page.locator("#parts td + td").all_inner_texts()]
    overall = float(page.locator("#sides b").nth(1).inner_text())
    assert (len(sides), overall) == (8, pytest.approx(fmean(sides), abs=0.1))
    assert_usable(page)
    page.emulate_media(media="print")
    expect(page.get_by_role("navigation")).to_be_hidden()
    page.emulate_media(media="screen")
    page.get_by_role("link", name="Progress").click()
    expect(page.locator("#progress .legendtext")).to_contain_text(["Level", "Delivery", "Content"])
    assert_usable(page)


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


def test_unsent_takes_survive_a_reload_and_all_is_exported_and_deleted(page, server, upload):
    others = set((server.home / "recordings").iterdir())
    page.goto("/task?id=bread")
    name = "<b>${1+1}{{x}}.wav"
    file = {"name": name, "mimeType": "audio/wav", "buffer": b"text"}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator(".recorder .problem")).to_contain_text("could not read this file")
    expect(page.get_by_role("button", name="Send")).to_be_hidden()
    page.locator("input[type=file]").set_input_files(file | {"buffer": as_wav(silence(1))})
    expect(page.get_by_text(name)).to_be_visible()
    upload(say("I like it."))
    expect(page.get_by_text("answer.wav")).to_be_visible()
    page.reload()
    with page.expect_response("**/prefer"):
        press(page, "Use the earlier take")
    page.reload()
    assert_usable(page)
    press(page, "Send")
    expect(page.locator("#message")).to_contain_text("could not hear")
    page.get_by_text("Delete this attempt").click()
    press(page, "Yes, delete")
    expect(page.get_by_text("Your answers will be here")).to_be_visible()
    assert set((server.home / "recordings").iterdir()) == others

    page.goto("/task?id=bread")
    answer = upload(silence(1))
    press(page, "Send")
    expect(page.locator("#message")).to_contain_text("could not hear")
    page.get_by_role("link", name="change person").click()
    assert_usable(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export all my data").click()
    with ZipFile(download.value.path()) as zipped:
        assert zipped.read(zipped.namelist()[0]) == answer.read_bytes()
    page.get_by_text("Delete all my data").click()
    press(page, "Yes, delete")
    expect(page.locator(".who")).to_be_hidden()
    assert set((server.home / "recordings").iterdir()) == others


def test_a_long_text_keeps_its_paragraphs_stays_in_sight_and_is_found_again_unsent(page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto("/")
    page.get_by_text("Your own", exact=True).click()
    page.get_by_label("A text to read aloud").check()
    page.get_by_label("Your question or text").fill(text := "\n\n".join([RICH] * 3))
    press(page, "Use this")
    assert page.locator(".prompt.long").inner_text() == text
    press(page, "Record")
    expect(page.get_by_role("button", name="Stop")).to_be_in_viewport()
    assert 0 <= page.locator(".prompt.long").bounding_box()["y"] < 350
    page.wait_for_function("document.querySelector('oracy-task').take.upload?.saved")
    press(page, "Stop")
    expect(page.get_by_text("Recorded. Listen to it")).to_be_visible()
    page.get_by_role("link", name="Practice").click()
    page.locator("#unsent a").click()
    expect(page.get_by_text("Saved, and not sent yet")).to_be_visible()
    page.get_by_role("link", name="Practice").click()
    page.locator("#unsent summary").click()
    assert_usable(page)
    press(page, "Yes, delete")
    expect(page.locator("#unsent")).to_be_hidden()


def test_a_look_inside_a_score(page, upload):
    page.goto("/task?id=city-or-country")
    upload(say(SLIP))
    press(page, "Send")
    page.get_by_role("link", name="Look inside this score").click()
    level = float(page.locator("#sides b").nth(1).inner_text())
    page.get_by_label("Transcript").fill(RICH)
    expect(page.locator("#prompts")).to_contain_text("English: i want to stay")
    expect(page.locator("#labels tbody tr").first).to_contain_text("accuracy")
    page.locator("#waterfall").scroll_into_view_if_needed()
    expect(page.locator("#waterfall .bars .point")).to_have_count(4)
    press(page, "Score it")
    before, after = (
        float(page.locator("output td:nth-child(2)").nth(n).inner_text()) for n in (0, 1)
    )
    assert before == pytest.approx(level, abs=0.06) and after > before + 0.5
    with page.expect_download() as download:
        page.get_by_role("link", name="Download words as CSV").click()
    assert download.value.path().read_text("utf-8-sig").startswith("answer,words,effect\n1,I,")
    assert_usable(page)
    page.goto("/research-figures")
    expect(page.locator("#shares")).to_contain_text("part 3")
    assert_usable(page)


def test_a_second_start_on_the_same_data_says_so(server):
    second = subprocess.run(
        server.command, env=server.environment, capture_output=True, text=True, timeout=120
    )
    assert (second.returncode, "already running" in second.stderr) == (2, True)
