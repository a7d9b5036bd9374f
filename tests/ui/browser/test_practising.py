"""The app as a learner uses it, in Chromium.

One test runs the `oracy` command. The others share a server, and each decides when its attempts are
scored: by the real models where they are the point, or else with planted results.
"""

import re
import subprocess
from statistics import fmean
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from engine.audio.samples import as_wav
from engine.bundle import Bundle
from engine.result import Correction
from storage.attempts.queue import Queue
from storage.db.database import Database
from tests.school import REFUSED, reading, result, said
from tests.servers import free_port
from tests.speech import RICH, SENTENCE, say, silence, write
from tests.ui.running import Server, assert_usable, press, unfold
from tests.ui.tab import built
from ui.server.guard import EVENTS
from ui.services import Services

SLIP = "I want to stay in big city with my cat. She have a little mouse and she eat only fish."
# A learner has three seconds to get ready, and would wait for them.
NO_COUNTDOWN = "document.querySelector('oracy-recorder').setup.prepare = 0"


@pytest.fixture
def services(tmp_path):
    services = built().state.services = Services(Database(tmp_path / "home"), Bundle.open())
    services.worker._ready = services.worker._preloaded = True
    return services


@pytest.fixture(scope="module")
def context(browser, address):
    """Shared, so that Gradio's scripts are fetched and compiled once."""
    with browser.new_context(base_url=address) as context:
        context.set_default_timeout(120_000)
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


def plant(services, scored, notes=None):
    """Give the next job this result. With `notes`, its feedback is still to come."""
    queue = Queue(services.database)
    queue.save(queue.take(), scored, "", notes)
    services.worker.changes += 1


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


def record(page, button="Record"):
    expect(page.get_by_role("button", name=button, exact=True)).to_be_visible()
    page.evaluate(NO_COUNTDOWN)
    press(page, button)


def until_recorded(page, seconds):
    """Of a 20-second answer."""
    timer = "document.querySelector('[data-state=recording] [role=timer]')?.innerText"
    page.wait_for_function(f"{timer} < '0:{21 - seconds}'")


@pytest.fixture
def server(assessor, tmp_path):
    server = Server(tmp_path / "own", "--no-browser", "--port", free_port())
    yield server
    server.kill()


def test_an_upload_is_scored_and_outlives_a_crash(page, server, upload):
    page.goto(server.address)
    page.get_by_text("Your opinion", exact=True).click()
    assert_usable(page)
    page.get_by_role("link", name="City or countryside").click()
    answer = upload(say(RICH), "answer.mp3")
    press(page, "Send")
    page.wait_for_url(re.compile("/result"))
    expect(page.locator("#waiting, #writing")).to_be_visible()
    server.kill()  # before the result is all there
    server.start()
    second = subprocess.run(
        server.command, env=server.environment, capture_output=True, text=True, timeout=120
    )
    assert (second.returncode, "already running" in second.stderr) == (2, True)
    expect(page.locator("#rationale")).to_be_visible(timeout=240_000)  # with no help
    page.goto(f"{server.address}/history")
    assert_usable(page)
    page.get_by_role("link", name="City or countryside").click()

    expect(page.locator("#level")).to_have_text("B2+ or above")
    expect(page.locator("#rationale")).to_contain_text(re.compile("very clear|excellent"))
    assert page.locator(".word").count() == pytest.approx(len(RICH.split()), abs=2)
    recording = page.locator("audio").get_attribute("src").removesuffix("/sound")
    assert page.request.get(server.address + recording).body() == answer.read_bytes()
    expect(page.locator("#model")).to_contain_text("Model-written")
    with page.expect_response("**/voice") as voice:
        page.locator(".phrases button").first.click()
    assert voice.value.header_value("content-type") == "audio/wav"
    assert page.evaluate("window.Plotly") is None
    for name in ("A sample answer", "Pace, pauses and pitch", "Delete this attempt"):
        page.get_by_role("button", name=name).click()
    expect(page.locator(".plot .legendtext")).to_contain_text(["Pace", "Pitch"])
    assert "A plot of pace, pauses and pitch." in page.locator(".plot").aria_snapshot()
    assert_usable(page)

    inside = page.url.replace("/result", "/research")
    page.get_by_role("link", name="Look inside this score").click()
    expect(page).to_have_url(inside)
    expect(page.locator(".bars .point")).to_have_count(4)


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


def test_a_misheard_word_is_fixed_heard_and_mended(page, upload, score):
    page.goto("/task?id=city-or-country")
    upload(say(SLIP))
    press(page, "Send")
    score(explained=True)
    expect(page.locator(".transcript ins").first).to_have_text(re.compile("Better: (a|the|has)"))
    page.locator(".word", has_text="mouse").click()
    page.get_by_text("I said a different word").click()
    page.evaluate("window.neverReloaded = true")
    for _ in range(2):
        page.get_by_label("The word that you meant").fill("思考")
        press(page, "Score that word")
        expect(page.get_by_role("dialog")).to_contain_text("English letters")
    page.get_by_label("The word that you meant").fill("mouth")
    press(page, "Score that word")
    expect(page.get_by_role("dialog")).to_be_hidden()
    score()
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
    score("[data-pending]")
    expect(page.locator(".try .change")).to_have_text("Better")
    assert_usable(page)
    press(page, "Close")
    expect(word).to_have_class(re.compile("mended"))
    page.route("**/words/**", lambda route: route.abort(), times=1)
    word.click()
    expect(page.get_by_role("dialog")).to_contain_text("not answering")
    press(page, "Close")
    assert page.evaluate("window.neverReloaded")
    page.get_by_role("link", name="Practise this sound").click()
    expect(page.locator("h1")).to_have_text("The sound /θ/")
    expect(page.locator(".prompt").nth(1)).to_have_text("mouth.")


def test_a_recording_plays_on_as_feedback_arrives_and_a_fix_is_undone(page, services, upload):
    page.goto("/task?id=home")
    for button in ("Next", "Send now"):
        upload(silence(30))
        expect(page.get_by_text("answer.wav")).to_be_visible()
        press(page, button)
    expect(page.locator("#waiting")).to_be_visible()
    first, second = said("He go home"), said("I think so " * 5)
    plant(services, result(3, answers=[first, second]), notes=b"notes")
    expect(page.locator("#writing")).to_be_visible()
    playing = page.locator("audio").first.element_handle()
    playing.evaluate("audio => audio.play()")
    unfold(page, "Pace, pauses and pitch")
    page.get_by_role("radio").nth(1).check()
    expect(page.locator(".plot .xtitle")).to_have_text("Seconds")
    corrected = first.but(corrections=(Correction(said="He go", better="He goes", word=0),))
    plant(services, scored := result(3, answers=[corrected, second]))
    expect(page.locator("#corrections")).to_be_visible()
    assert playing.evaluate("audio => audio.isConnected && !audio.paused")
    expect(page.get_by_role("radio").nth(1)).to_be_checked()
    assert_usable(page)

    page.locator(".word", has_text="home").click()
    page.get_by_text("I said a different word").click()
    page.get_by_label("The word that you meant").press("Enter")
    expect(page.locator("#waiting")).to_be_visible()
    plant(services, scored)
    press(page, "Undo my fixes")
    expect(page.locator("#waiting")).to_be_visible()
    plant(services, scored)
    expect(page.locator("#corrections")).to_be_visible()
    expect(page.get_by_text("Undo my fixes")).to_be_hidden()
    expect(page.locator(".plot")).to_be_hidden()


def test_an_answer_to_something_else_is_doubted_until_the_learner_says(page, upload, score):
    page.goto("/")
    unfold(page, "Your own")
    page.get_by_label("Your question or text").fill("Should students use phones at school?")
    press(page, "Use this")
    upload(say("My mother is very good cook. We mix flour and sugar, and then we bake the cake."))
    press(page, "Send")
    score()
    expect(page.locator(".notice").first).to_contain_text("may not answer the question")
    address = page.url
    page.get_by_role("link", name="Progress").click()
    expect(page.get_by_text("your level will be here")).to_be_visible()
    page.goto(address)
    press(page, "I did answer the question")
    expect(page.locator("#overruled")).to_be_visible()
    page.get_by_role("link", name="Progress").click()
    expect(page.locator("#level")).to_be_visible()


def test_a_mock_test_survives_a_reload_and_asks_again_for_a_part_with_no_level(
    page, services, upload
):
    def answer(count):
        for _ in range(count):
            upload(silence(1))
            expect(page.get_by_text("answer.wav")).to_be_visible()
            page.locator("[data-do=main]").click()
            expect(page.get_by_text("answer.wav")).to_be_hidden()

    def answer_part(part, count):
        press(page, f"Start part {part}")
        answer(count)

    page.goto("/mock")
    assert_usable(page)
    press(page, "Start the test")
    with page.expect_response("**/voice"):
        record(page, "Start part 1")
    until_recorded(page, 2)  # after the question was read out
    press(page, "Stop")
    expect(page.locator("[aria-current=step]")).to_have_text("2", timeout=8000)  # not the timer's
    page.reload()
    press(page, "Go on with part 1")  # and not with the answer that was whole
    for number in range(1, 6):
        expect(page.locator("[aria-current=step]")).to_have_text(str(number + 1))
        answer(1)
    page.evaluate("window.neverReloaded = true")
    answer_part(2, 8)
    expect(page.locator("h1")).to_have_text("Your opinion")
    expect(page).to_have_title("Your opinion · Oracy")
    assert page.evaluate("window.neverReloaded")
    page.goto("/mock")
    page.get_by_role("link", name="Go on with part 3").click()
    for part, count in ((3, 1), (4, 1), (5, 5)):
        answer_part(part, count)
    expect(page.locator("#waiting")).to_contain_text("We are scoring part 1")
    for scored in (
        result(3),
        reading(said(SENTENCE)),
        REFUSED,
        result(4, on_topic=False),
        result(2),
    ):
        plant(services, scored)

    page.get_by_label("Part 4", exact=True).check()
    expect(page.get_by_role("link", name="Do part 4 again")).to_be_visible()
    assert_usable(page)
    press(page, "I did answer the question")
    expect(page.get_by_role("radio")).to_have_count(0)
    expect(page.locator(".notice")).to_contain_text("We need part 3 again")
    expect(page.locator("#level")).to_be_hidden()
    page.get_by_role("link", name="Do part 3 again").click()
    answer_part(3, 1)
    expect(page.locator("#waiting")).to_be_visible()
    plant(services, result(3.5))
    expect(page.locator("#level")).to_be_visible()
    sides = [float(cell) for cell in page.locator("#parts td + td").all_inner_texts()]
    overall = float(page.locator("#sides b").nth(1).inner_text())
    assert (len(sides), overall) == (8, pytest.approx(fmean(sides), abs=0.1))
    assert_usable(page)
    page.evaluate("void (window.print = () => (window.printed = true))")
    press(page, "Print this report")
    page.wait_for_function("window.printed")
    page.emulate_media(media="print")
    expect(page.get_by_role("navigation")).to_be_hidden()
    expect(page.get_by_role("button")).to_have_count(0)
    page.emulate_media(media="screen")
    page.get_by_role("link", name="Progress").click()
    expect(page.locator("#progress .legendtext")).to_contain_text(["Level", "Delivery", "Content"])
    assert_usable(page)
    page.get_by_label("Part 1").press("Space")
    expect(page.get_by_text("from one attempt")).to_be_visible()
    expect(page).to_have_url("/progress?part=1")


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


def test_unsent_takes_survive_a_reload_and_all_is_exported_and_deleted(
    page, services, upload, score
):
    page.request.post("/oracy/people", data={"name": "Bo"})
    page.goto("/people")
    page.get_by_label("Somebody new").fill("Cleo")
    press(page, "Add")
    expect(page.locator(".who")).to_have_text("Cleo")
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
    score()
    expect(page.locator("#message")).to_contain_text("could not hear")
    page.get_by_text("Delete this attempt").click()
    press(page, "Yes, delete")
    expect(page.get_by_text("Your answers will be here")).to_be_visible()
    assert list(services.database.recordings.iterdir()) == []

    page.goto("/task?id=bread")
    answer = upload(silence(1))
    press(page, "Send")
    score()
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
    assert list(services.database.recordings.iterdir()) == []
    page.go_back()
    expect(page.locator("h1")).to_have_text("Who is practising?")
    assert not re.search("Cleo|could not hear", page.inner_text("body"))
    press(page, "Bo")
    expect(page.locator(".who")).to_have_text("Bo")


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


def test_a_page_whose_first_event_fails_says_so(page):
    page.route(re.compile(EVENTS), lambda route: route.fulfill(status=502, json={}), times=1)
    page.goto("/history")
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
