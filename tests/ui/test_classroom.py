"""A teacher's whole round with two learners: `oracy serve` on HTTPS, the real models, Chromium."""

import re
import subprocess

import pytest
from openpyxl import load_workbook
from PIL import Image
from playwright.sync_api import expect

from tests.school import PASSWORD
from tests.servers import free_port
from tests.speech import SENTENCE, say, write
from tests.ui.running import ORACY, Server, assert_usable, press

QUESTION = "Is it better to stay in a city or in the countryside?"
# Model-written answers.
ON_TOPIC = "I think the city is better than the countryside, "
ON_TOPIC += "because there are more jobs and I can meet my friends."
OFF_TOPIC = "My mother is very good cook. We mix flour and sugar, and then we bake the cake."


@pytest.fixture
def server(assessor, tmp_path):
    server = Server(tmp_path / "home", "serve", "--host", "127.0.0.2", "--port", free_port())
    yield server
    server.kill()


@pytest.fixture
def visitor(browser, server):
    errors = []

    def visitor(address):
        context = browser.new_context(
            base_url=server.address, permissions=["microphone"], ignore_https_errors=True
        )
        context.set_default_timeout(120_000)
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.goto(address)
        return page

    yield visitor
    for context in browser.contexts:
        context.close()
    assert errors == []


def fill(page, button, **fields):
    for name, value in fields.items():
        page.locator(f"[name={name}]").fill(value)
    press(page, button)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def keys(page, learner, *pressed):
    expect(page.locator("#learner")).to_contain_text(learner)
    page.wait_for_function(
        "performance.now() > document.querySelector('oracy-review').opened + 500"
    )
    for key in pressed:
        page.keyboard.press(key)


def set_up_the_class(teacher, tmp_path):
    """Gives Zoë's slip and the class code."""
    fill(teacher, "Make my account", name="Teacher", username="teacher", password=PASSWORD)
    teacher.wait_for_url("**/classes")
    fill(teacher, "Make the class", name="7B")
    (roster := tmp_path / "roster.csv").write_text("Class 7B\n\nID;Name\n1;Zoë Diaz\n", "utf-8-sig")
    teacher.locator("[type=file]").set_input_files(roster)
    code = teacher.locator("#code").inner_text()
    press(teacher, "Add 1 learner")
    press(teacher, "Close")
    press(teacher, "Make sign-in slips")
    expect(teacher.locator(".slips li")).to_contain_text("Zoë Diaz")
    assert_usable(teacher)
    _, username, password = teacher.locator(".slips dd").all_inner_texts()
    return {"username": username, "password": password}, code


def set_the_work(teacher, tmp_path):
    teacher.goto("/my-tasks")
    Image.new("RGB", (300, 200), "green").save(picture := tmp_path / "field.png")
    teacher.locator("[type=file]").set_input_files(picture)
    fill(teacher, "Save the task", title="Town", prompts=QUESTION, description="A city and fields.")
    expect(teacher.locator("#own-tasks")).to_contain_text("Town")
    teacher.get_by_text("Write a task").click()
    teacher.locator("[name=part]").select_option("2")
    fill(teacher, "Save the task", title="Library", prompts=SENTENCE)
    expect(teacher.locator("#own-tasks")).to_contain_text("Library")
    follow(teacher, "Classes")
    follow(teacher, "7B")
    teacher.locator("[name=task]").select_option(label="Town")
    teacher.locator("[name=hidden]").check()
    fill(teacher, "Set it", due_at="2999-01-08T17:00", max_attempts="1")
    expect(teacher.locator("#assignments")).to_contain_text("Due 8 Jan 2999, 17:00")
    teacher.get_by_text("Set an assignment").click()
    teacher.locator("[name=task]").select_option(label="Library")
    assert_usable(teacher)
    press(teacher, "Set it")
    expect(teacher.locator("#assignments")).to_contain_text("Library")


def hand_in(learner, file):
    follow(learner, "Start: Town")
    learner.wait_for_function("document.querySelector('.diagram')?.naturalWidth === 300")
    learner.locator("[type=file]").set_input_files(file)
    press(learner, "Send")
    learner.wait_for_url(re.compile("/result"))


def test_from_a_roster_to_a_gradebook(server, visitor, tmp_path):
    printed = (re.search(r"https\S+token=\S+", line) for line in server.process.stdout)
    teacher = visitor(next(filter(None, printed))[0])
    slip, code = set_up_the_class(teacher, tmp_path)
    set_the_work(teacher, tmp_path)

    zoe, sam = visitor("/"), visitor(f"/join?code={code}")
    fill(zoe, "Sign in", **slip)
    fill(sam, "Make my account", name="=Sam Lee", username="sam", password=PASSWORD)
    follow(zoe, "Start: Library")
    press(zoe, "Record")
    zoe.wait_for_function(
        "document.querySelector('[data-state=recording] [role=timer]')?.innerText < '0:14'"
    )
    press(zoe, "Stop")
    press(zoe, "Send")
    follow(zoe, "Your assignments")
    hand_in(zoe, write(tmp_path / "a.mp3", say(ON_TOPIC)))
    hand_in(sam, write(tmp_path / "b.mp3", say(OFF_TOPIC)))
    for learner in (zoe, sam):
        expect(learner.locator("#handed-in")).to_contain_text("will release your result")
        expect(learner.locator("#level, a:text('Try again')")).to_have_count(0)
    assert sam.request.get(zoe.locator("audio").get_attribute("src")).status == 404

    follow(teacher, "Library")
    teacher.get_by_text("Upload recordings made elsewhere").click()
    teacher.locator("[type=file]").set_input_files(write(tmp_path / "lee_sam.m4a", say(SENTENCE)))
    expect(teacher.get_by_text("1 of 1 matched")).to_be_visible()
    assert_usable(teacher)
    press(teacher, "Hand these in")
    expect(teacher.locator("#hand-ins .estimated")).to_have_count(3)  # one is the key

    (behind := teacher.context.new_page()).goto("/review")  # as a slower colleague would
    keys(behind, "=Sam Lee", "Space")
    teacher.bring_to_front()
    follow(teacher, "Review")
    keys(teacher, "=Sam Lee", *"++++", "Space", "Space")
    expect(teacher.locator("#reasons")).to_contain_text("May be off topic")
    expect(teacher.locator(".said.now")).to_be_visible()
    assert teacher.evaluate("document.querySelector('audio').playbackRate") == 2
    assert_usable(teacher)
    keys(teacher, "=Sam Lee", "1", "c", *"Read_it", "Enter")

    keys(teacher, "Zoë Diaz")
    teacher.get_by_role("button", name=re.compile("^jobs")).click()
    keys(teacher, "Zoë Diaz", "Space", "Enter")  # they play and save, as ever
    expect(teacher.locator("[data-part=problem]")).to_have_text("Choose your mark first.")
    press(teacher, "Needs work")
    expect(teacher.locator(".said.Bad")).to_contain_text("jobs")
    teacher.get_by_text("Correct the transcript").click()
    heard = teacher.get_by_label("What was said")
    heard.fill(heard.input_value().replace("meet", "see"))
    press(teacher, "Skip")
    expect(teacher.locator("[data-part=problem]")).to_contain_text("changed the transcript")
    press(teacher, "Score it again with these words")
    expect(teacher.get_by_role("button", name=re.compile("^see"))).to_be_visible()
    other = teacher.context.request.post(  # from another tab
        teacher.locator("audio").get_attribute("src").replace("sounds/0", "mark"),
        data={"seen": 2, "value": 2},
    )
    assert other.ok
    keys(teacher, "Zoë Diaz", "5", "Enter")
    expect(teacher.locator("[data-part=problem]")).to_contain_text("yours was not saved")
    keys(teacher, "Zoë Diaz", "Enter")
    expect(teacher.locator("#learner")).to_contain_text("Library")
    keys(teacher, "Zoë Diaz", "8", "5", "Enter")
    keys(teacher, "=Sam Lee")
    estimate = teacher.locator("#model .grade").inner_text()
    keys(teacher, "=Sam Lee", "a")
    expect(teacher.get_by_text("All done")).to_be_visible()
    (later := sam.context.new_page()).goto("/assignments")
    follow(later, "Try again: Library")
    later.locator("[type=file]").set_input_files(tmp_path / "b.mp3")
    press(later, "Send")
    later.wait_for_url(re.compile("/result"))
    teacher.locator("[data-part=queue] summary").click()
    teacher.locator("#queue button").last.click()
    keys(teacher, "=Sam Lee", "n")  # the end of the queue brings the attempt that has come since
    expect(teacher.locator("[data-part=place]")).to_have_text("5 of 5")
    keys(teacher, "=Sam Lee", "x", "Enter")
    expect(teacher.get_by_text("All done")).to_be_visible()

    keys(behind, "=Sam Lee", "a")
    expect(behind.locator("[data-part=problem]")).to_contain_text("yours was not saved")
    press(behind, "Skip")
    expect(behind.get_by_text("All done")).to_be_visible()

    sam.reload()
    expect(sam.locator("#handed-in")).to_be_visible()
    follow(teacher, "Back to the classes")
    follow(teacher, "7B")
    follow(teacher, "Town")
    press(teacher, "Release the results")
    expect(teacher.get_by_text("Release the results")).to_be_hidden()
    follow(sam, "Assignments")
    expect(sam.locator("#marked li", has_text="Town")).to_contain_text(
        re.compile("A1.*Read_it", re.S)
    )
    assert_usable(sam)
    zoe.reload()
    expect(zoe.locator("#mark .level")).to_have_text("B1+")
    expect(zoe.locator(".word.Bad").first).to_contain_text("jobs")
    assert_usable(zoe)
    zoe.locator(".who").click()
    press(zoe, "Sign out")
    expect(zoe.get_by_role("heading", name="Sign in")).to_be_visible()

    follow(teacher, "7B")
    follow(teacher, "Results")
    expect(teacher.locator("#class-sides .point")).to_have_count(2)
    assert_usable(teacher)
    with teacher.expect_download() as download:
        follow(teacher, "Gradebook for Excel")
    download.value.save_as(tmp_path / "marks.xlsx")
    _, *rows = load_workbook(tmp_path / "marks.xlsx").active.values
    assert [(row[0], row[2], row[7]) for row in rows] == [
        ("=Sam Lee", "A1", estimate),
        ("Zoë Diaz", "B1+", "85%"),
    ]

    def oracy(*arguments, **environment):
        ran = subprocess.run(
            [*ORACY, *arguments],
            env=server.environment | environment,
            capture_output=True,
            text=True,
            check=True,
        )
        return ran.stdout

    assert "5 attempts and 5 recordings" in oracy("backup", tmp_path / "b.zip")
    assert "5 attempts and 5 recordings" in oracy(
        "restore", tmp_path / "b.zip", ORACY_HOME=str(tmp_path / "new")
    )
    fill(
        zoe,
        "Sign in",
        username=slip["username"],
        password=oracy("reset-password", "zoe.diaz").strip(),
    )
    expect(zoe.locator("#marked")).to_contain_text("85%")
