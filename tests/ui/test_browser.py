"""The app as a learner uses it: a real server, the real models and Chromium."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.speech import RICH, SENTENCE, say, write

APP = Path(__file__).parents[2] / "app.py"
expect.set_options(timeout=120_000)


class Server:
    def __init__(self, home):
        self.command = [sys.executable, APP, "--no-browser"]
        self.environment = os.environ | {"ORACY_HOME": str(home)}
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            self.command, env=self.environment, stdout=subprocess.PIPE, text=True
        )
        self.address = re.search(r"http://127\.0\.0\.1:\d+", self.process.stdout.readline())[0]

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    microphone = write(
        tmp_path_factory.mktemp("microphone") / "a.wav", say(SENTENCE, pause=9), rate=48000
    )
    flags = [
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={microphone}",
    ]
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=flags
            )
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("Chromium could not start: install it and put it on PATH")
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def server(browser, assessor, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("home"))
    yield server
    server.kill()


@pytest.fixture
def page(browser):
    page, asked, errors = browser.new_page(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on(
        "console", lambda line: "Content Security Policy" in line.text and errors.append(line.text)
    )
    yield page
    page.close()
    assert [
        url for url in asked if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))
    ] == []
    assert errors == []


def send(page):
    page.get_by_role("button", name="Send").click()


def test_an_upload_is_scored_and_outlives_a_crash(page, server, tmp_path):
    answer = write(tmp_path / "answer.mp3", say(RICH))
    page.goto(server.address)
    page.locator("input[type=file]").set_input_files(answer)
    send(page)
    page.wait_for_url(re.compile("/result"))
    server.kill()  # before the score is there
    server.start()
    page.goto(f"{server.address}/history")
    page.get_by_role("link", name="City or countryside").click()

    expect(page.locator("#level")).to_have_text("B2+ or above")
    sides = re.findall(r"\d\.\d", page.locator("#sides").inner_text())
    expect(page.locator("#split .bartext")).to_have_text(sides[::-1])
    expect(page.locator("#rationale")).to_contain_text("clear")
    assert page.locator(".word[data-label]").count() == pytest.approx(len(RICH.split()), abs=2)
    word = page.locator(".word", has_text="family")
    word.locator("summary").click()
    expect(word.locator(".phone").first).to_be_visible()
    expect(word.locator(".phone").first).to_have_text(re.compile(r"/f/\s+(Good|Excellent)"))
    recording = page.locator("audio").get_attribute("src")
    assert page.request.get(server.address + recording).body() == answer.read_bytes()

    page.get_by_role("link", name="History").click()
    expect(page.locator("#history")).to_contain_text("B2+ or above")


def test_an_answer_to_something_else_is_doubted_until_the_learner_says(page, server, tmp_path):
    text = "My mother is very good cook. We mix flour and sugar, and then we bake the cake."
    page.goto(f"{server.address}/?task=phones-at-school")
    page.locator("input[type=file]").set_input_files(write(tmp_path / "cake.wav", say(text)))
    send(page)
    expect(page.locator(".notice").first).to_contain_text("may not answer the question")
    expect(page.locator("#corrections ins").first).to_have_text("a")
    result = page.url
    page.get_by_role("link", name="History").click()
    expect(page.locator("#history tr", has_text="Phones")).to_contain_text("May not answer")
    page.goto(result)
    page.get_by_role("button", name="I did answer the question").click()
    expect(page.locator("#overruled")).to_be_visible()
    page.get_by_role("link", name="History").click()
    expect(page.locator("#history tr", has_text="Phones")).to_contain_text("(estimated)")


def test_a_recording_sent_without_pressing_stop(page, server):
    page.goto(server.address)
    page.get_by_label("2. Read aloud").check()
    expect(page.locator(".prompt").first).to_have_text(SENTENCE)
    page.get_by_role("button", name="Record").first.click()
    expect(page.locator(".note").first).to_have_text(re.compile("Recording 0:0[4-9]"))
    send(page)
    expect(page.locator(".word summary")).to_have_text(SENTENCE.split())
    assert page.locator(".word[data-label=Excellent], .word[data-label=Good]").count() == 7
    expect(page.get_by_text("Some answers are missing")).to_be_visible()


def test_an_unsent_file_survives_a_reload_and_a_broken_one_is_explained(page, server):
    page.goto(f"{server.address}/?task=bread")
    send(page)
    expect(page.get_by_text("Record or upload an answer first")).to_be_visible()
    name = "<b>${1+1}{{x}}.wav"
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "audio/wav", "buffer": b"text"}
    )
    expect(page.locator(".note")).to_have_text(name)
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Use the earlier take").click()
    expect(page.locator(".note")).to_have_text(name)
    page.reload()
    expect(page.locator(".note")).to_contain_text("not sent yet")
    send(page)
    expect(page.locator("#message")).to_contain_text("could not read this file")


def test_a_second_start_on_the_same_data_says_so(server):
    second = subprocess.run(
        server.command, env=server.environment, capture_output=True, text=True, timeout=120
    )
    assert (second.returncode, "already running" in second.stderr) == (2, True)
