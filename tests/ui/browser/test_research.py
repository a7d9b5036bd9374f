"""The research pages in Chromium. The test itself decides when the scorer works."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from engine.audio.samples import as_wav
from engine.bundle import Bundle
from engine.research import predictions
from engine.research.predictions import Prediction
from storage.people.people import People
from tests.school import result
from tests.servers import until
from tests.speech import RICH, say
from tests.ui.running import assert_usable, press, unfold
from tests.ui.tab import built
from ui.scoring.inspections import VIEWS
from ui.services import SESSION, Services

SLIP = "I want to stay in big city with my cat. She have a little mouse and she eat only fish."
MARKUP = "<b>${1+1}{{x}}"


@pytest.fixture
def services(school, address):
    services = built().state.services = Services(school.database, Bundle.open(), address)
    services.worker._ready = True
    return services


@pytest.fixture
def page(context, school, services, address):
    People(school.database).agree(school.learners[0], agreed=True)
    token = school.tokens[school.invited("Researcher", "researcher").id]
    page, asked, errors = context.new_page(), [], []
    page.context.add_cookies([{"name": SESSION, "value": token, "url": address}])
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
    yield page
    page.close()
    assert [url for url in asked if not url.startswith((address, "data:", "blob:"))] == []
    assert errors == []


def choose(page, tab):
    page.get_by_role("tab", name=tab).click()


def cells(page, table):
    return page.get_by_role("grid", name=table).get_by_role("gridcell")


def test_a_look_inside_a_score(page, school, services, assessor):
    ana = school.learners[0]
    attempt = school.hand_in(ana, None, sound=as_wav(say(SLIP)))
    school.score(assessor.assess(school.attempts.get(ana, attempt).for_scoring, scores_only=True))
    page.goto("/research")
    page.get_by_role("link", name="Speaker").click()
    level = float(page.locator("#sides b").nth(1).inner_text())
    choose(page, "What if")
    expect(page.get_by_label("Transcript")).to_have_value(re.compile("mouse"))
    page.get_by_label("Transcript").fill(RICH)
    services.worker.work(assessor)
    expect(page.locator("#waterfall")).not_to_contain_text("Working it out")
    expect(page.get_by_label("Transcript")).to_be_focused()

    choose(page, "Score")
    expect(page.locator(".bars .point")).to_have_count(4)
    choose(page, "LLM input")
    expect(page.locator("#prompts")).to_contain_text("English: i want to stay")
    choose(page, "Labels")
    expect(cells(page, "labels").nth(2)).to_contain_text("accuracy")
    choose(page, "Words")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download words as CSV").click()
    assert download.value.path().read_text("utf-8-sig").startswith("answer,words,effect\n1,I,")
    choose(page, "Audio")
    unfold(page, "As a table")
    assert_usable(page)

    choose(page, "What if")
    expect(page.get_by_label("Transcript")).to_have_value(RICH)
    press(page, "Score it")
    expect(waiting := page.get_by_role("alert").get_by_text("Working it out")).to_be_visible()
    until(lambda: len(services.worker._asked) == 2)
    services.worker.work(assessor)
    before, after = (float(cells(page, "what-if").nth(n).inner_text().split()[0]) for n in (1, 6))
    assert before == pytest.approx(level, abs=0.06) and after > before + 0.5
    expect(waiting).to_be_hidden()
    assert_usable(page)

    page.goto("/research-figures")
    choose(page, "Each side's share")
    expect(cells(page, "shares").nth(6)).to_contain_text("part 3")
    assert_usable(page)


def test_with_no_level_it_opens_at_the_labels(page, school, services):
    done = dict.fromkeys(VIEWS, "It has no level.") | {"labels": "Nothing was labelled."}
    services.inspections.of = lambda _: SimpleNamespace(done=done)
    attempt = school.hand_in(school.learners[0], None, result(3).but(score=None, level=None))
    page.goto(f"/research?attempt={attempt}")
    expect(page.get_by_text("Nothing was labelled.")).to_be_visible()
    choose(page, "What if")
    expect(page.get_by_text("It has no level to change.")).to_be_visible()
    expect(page.get_by_role("button", name="Score it")).to_be_hidden()


def test_two_runs_side_by_side(page, services, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.marks.statistics.RESAMPLES", 20)
    for name, error in (("baseline", 0.1), (MARKUP, 0.5), ("other", 0.2)):
        (folder := tmp_path / "runs" / name / "run").mkdir(parents=True)
        each = (Prediction(id=str(n), speaker=str(n), score=n + error, mark=n) for n in (2, 3, 4))
        predictions.write(list(each), folder / "predictions.csv")
        (folder / "curves.csv").write_text("name,step,value\nCASA/loss,1,0.75\n")
    services.runs = tmp_path / "runs"
    page.goto("/runs?b=other")
    expect(page.locator("#gain")).to_contain_text("+0.100")
    expect(cells(page, "ablations").filter(has_text=MARKUP)).to_have_count(1)
    page.get_by_label("Curves", exact=True).check()
    page.get_by_label("Second", exact=True).click()
    page.get_by_role("option", name=MARKUP).click()
    expect(page.locator(".legendtext")).to_have_text(["baseline", MARKUP])
    page.reload()
    expect(page.locator("#gain")).to_contain_text("+0.400")
    page.get_by_label("Agreement", exact=True).check()
    expect(cells(page, "agreement-2").nth(2)).to_contain_text("0.500 to 0.500")
    assert_usable(page)
