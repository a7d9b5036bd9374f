"""What teachers and researchers are shown and given, from planted results."""

import csv
import io
import re
import weakref
from concurrent.futures import Future
from dataclasses import replace
from urllib.parse import unquote

import pytest
from fastapi.testclient import TestClient
from openpyxl import load_workbook

from engine.bundle import Bundle
from engine.errors import OracyError
from engine.marks.agreement import Agreement
from engine.research import predictions
from engine.research.inside import Outcome
from engine.research.predictions import Prediction
from storage.people.people import People
from storage.reports import agreement, class_standing, review_queue
from storage.reports.research import Research
from tests.school import FINGERPRINT, READING, REFUSED, TALK, reading, result, said
from tests.servers import until
from tests.speech import say, write
from train.corpora import layouts
from ui.files import corpus_export, gradebook
from ui.pages import frame
from ui.pages.index import PAGES
from ui.scoring import inspections
from ui.server.app import build
from ui.services import SESSION, Services


@pytest.fixture
def services(school):
    services = Services(school.database, Bundle.open(), "http://localhost")
    services.worker.fingerprint = FINGERPRINT
    return services


@pytest.fixture(scope="module")
def app():
    return build(None, lambda: None)


@pytest.fixture
def client(app, services, school):
    app.state.services = services
    return TestClient(app, "http://localhost", cookies={SESSION: school.tokens[school.teacher.id]})


@pytest.fixture
def drawn(services, school):
    def drawn(address, person=school.teacher, zone="UTC", **query):
        cookies = {SESSION: school.tokens[person.id], "oracy_zone": zone}
        return "".join(frame.draw(services, PAGES[address], cookies, query)[0])

    return drawn


def test_off_topic_uncertain_and_sharply_changed_results_come_first(school):
    results = {
        "usual": 3.4,
        "changed": 2.1,
        "short": result(3, "I think so"),
        "noisy": result(3, warnings=["noisy"]),
        "silent": REFUSED,
        "off": result(3, on_topic=False),
    }
    earlier, assignment, learners = school.set(), school.set(), school.enrol(*results)
    for learner in learners:
        school.mark(school.hand_in(learner, earlier, 3), 2)  # a strict teacher is no change
        school.hand_in(learner, assignment, results[learner.name])
    school.hand_in(school.learners[0], assignment)  # still being scored

    def order(blind):
        return [one.learner for one in review_queue.waiting([school.register], blind=blind)]

    assert order(False) == ["off", "short", "noisy", "silent", "changed", "usual"]
    assert order(True) == list(results)


def test_the_end_of_the_queue_brings_what_was_not_listed_or_has_come_since(
    school, client, drawn, monkeypatch
):
    def more(*listed):
        found = client.post("/oracy/review", json={"attempts": listed}).json()
        return re.findall(r'data-open="(\w+)"', found["html"]), found["waiting"], found["scoring"]

    monkeypatch.setattr(review_queue, "MAX_LISTED", 1)
    (ana, ben), assignment = school.learners, school.set()
    lower, first, bens = (
        school.hand_in(who, assignment, n) for who, n in ((ana, 2), (ana, 3), (ben, 3))
    )
    assert re.findall(r'data-open="(\w+)"', drawn("/review")) == [first]
    assert more(first) == ([bens], 2, 0)
    school.mark(first, None)
    school.mark(bens, 3)
    school.hand_in(ben, assignment)
    assert more(first, bens) == ([lower], 1, 1)


def test_marking_blind_shows_nothing_of_the_models_judgement_until_the_mark(school, client, drawn):
    assignment = school.set()
    attempt = school.hand_in(school.learners[0], assignment, result(3.37, on_topic=False))
    school.hand_in(school.learners[1], assignment, 3.37)
    People(school.database).mark_blind(school.teacher, blind=True)
    telling = re.compile(r"B1\+(?!<kbd)|3\.[1346]|[Oo]ff topic|mark Average|mark Excellent")

    def told():
        pages = [
            drawn("/class-results", id=school.class_id),
            drawn("/assignment", id=assignment.id),
        ]
        pages += [drawn("/review"), client.get(f"/oracy/review/{attempt}").text]
        return [bool(telling.search(page)) for page in pages]

    assert told() == [False] * 4
    client.post(f"/oracy/review/{attempt}/mark", json={"seen": 0, "value": 2})
    assert (told()[-1], school.register.hand_ins[0].mark.kind) == (True, "blind")


@pytest.mark.parametrize("place", ["/class-results", "/assignment", "gradebook"])
@pytest.mark.parametrize(("blind", "kind"), [(True, "blind"), (False, "edited")])
def test_no_mark_is_blind_once_a_table_has_shown_the_estimate(
    school, client, drawn, place, blind, kind
):
    attempt = school.hand_in(school.learners[0], assignment := school.set(), 3.37)
    People(school.database).mark_blind(school.teacher, blind=blind)
    if place == "gradebook":
        shown = client.get(f"/oracy/classes/{school.class_id}/gradebook.csv").text
    else:
        shown = drawn(place, id=assignment.id if place == "/assignment" else school.class_id)
    mark = school.mark(attempt, 2, teacher=replace(school.teacher, blind=True))
    assert ("B1+" in shown, mark.kind) == (not blind, kind)


def test_a_mark_counts_in_progress_where_the_model_gave_no_level(school, drawn):
    school.sign_in(ana := school.learners[0])
    school.mark(school.hand_in(ana, school.set(), REFUSED), 2)
    school.mark(school.hand_in(ana, school.set(READING), reading(said("I think so"))), 5)
    assert re.search(r"Probably A2\..*includes 1 mark from your", drawn("/progress", ana), re.S)
    school.hand_in(ana, None, 3)
    assert re.search(r'id="level">A2\+.*Over time', drawn("/progress", ana), re.S)


def test_a_learners_change_is_between_marks_or_between_estimates(school):
    ana, ben = school.learners
    for scores, marks in (((3, 3), (2, 2)), ((3, 3.1), (3, None))):
        assignment = school.set()
        for learner, score, mark in zip((ana, ben), scores, marks, strict=True):
            attempt = school.hand_in(learner, assignment, score)
            if mark:
                school.mark(attempt, mark)
    rows = class_standing.rows(school.register, Bundle.open().manifest.retest_noise, blind=False)
    assert [(row.change.measure, row.change.direction) for row in rows] == [
        ("marks", 1),
        ("estimates", 0),
    ]
    marks, estimates = class_standing.over_time(school.register, rows).values()
    assert (marks, estimates) == ({0: [2, 2], 1: [3]}, {0: [3, 3], 1: [3, 3.1]})
    assert class_standing.sides(rows)[1] == ("Ben", pytest.approx(3.3), pytest.approx(2.8))
    recent = class_standing.recent(rows)
    sounds = school.classes.sounds(school.teacher, school.class_id, [one.id for one in recent])
    (hard,) = class_standing.hard_sounds(recent, sounds)
    assert (hard.name, hard.wrong, hard.said, hard.learners, hard.words) == (
        "TH",
        80,
        80,
        2,
        ("think",),
    )


def test_agreement_worked_out_by_hand(school):
    assignment, blind = school.set(), replace(school.teacher, blind=True)
    for score, mark in ((3.1, 3), (3.4, 3), (3.9, 3), (4.3, 5)):
        school.mark(school.hand_in(school.learners[0], assignment, score), mark, teacher=blind)
    school.mark(school.hand_in(school.learners[0], assignment, 3), 3)
    given = school.marking.given_marks(school.teacher)
    assert agreement.with_model(given, "blind", reading=False) == Agreement(
        4, 0.5, 0.75, 0.375, None
    )
    assert len(agreement.proposal(given, FINGERPRINT).pairs) == 4
    assert agreement.proposal(given, "another bundle").pairs == []


def test_no_difference_is_not_called_lower(school, drawn):
    school.mark(school.hand_in(school.learners[0], school.set(), 3), 3, teacher=blind(school))
    assert "<b>The same</b> as you" in drawn("/agreement")


def blind(school):
    return replace(school.teacher, blind=True)


@pytest.fixture
def researcher(school):
    People(school.database).agree(school.learners[0], agreed=True)
    return school.invited("Researcher", "researcher")


def test_the_research_figures_keep_each_kind_of_mark_apart(school, drawn, researcher):
    ana, assignment = school.learners[0], school.set()
    school.mark(changed := school.hand_in(ana, assignment, 3), 2, teacher=blind(school))
    school.mark(changed, 3)
    school.mark(school.hand_in(ana, assignment, 3), 5)
    page = drawn("/research-figures", researcher)
    attempts, _, agreement = (
        list(csv.DictReader(io.StringIO(unquote(text)))) for text in re.findall('%BF(.*?)"', page)
    )
    assert [(row["mark"], row["kind"]) for row in attempts] == [("5.0", "edited"), ("2.0", "blind")]
    assert [(row["group"], row["rmse"]) for row in agreement[1:3]] == [
        ("blind", "1.0"),
        ("edited", "2.0"),
    ]


@pytest.mark.parametrize("same", [True, False])
def test_looking_inside_gives_the_cautions_and_knows_a_bundle_by_more_than_its_name(
    school, services, drawn, researcher, same
):
    doubted = result(3, on_topic=False, warnings=["noisy"]).but(bundle=services.bundle_name)
    attempt = school.hand_in(school.learners[0], None, doubted)
    services.worker.fingerprint = FINGERPRINT if same else "retrained"
    page = drawn("/research", researcher, attempt=attempt)
    told = [text in page for text in ("may not answer", "a lot of noise", "is also called")]
    assert told == [True, True, not same]


def test_a_deleted_attempt_leaves_the_research_pages_memory(
    school, services, researcher, monkeypatch
):
    monkeypatch.setattr(inspections, "SWEEP_SECONDS", 0.01)
    services.worker.ask = lambda _: Future()
    ana = school.learners[0]
    names = [school.hand_in(ana, None, 3) for _ in range(2)]
    gone, kept = (
        weakref.ref(services.inspections.of(services.research.case(researcher, name)))
        for name in names
    )
    school.attempts.delete(ana, names[0])
    until(lambda: gone() is None, 10)
    assert kept() is not None


def test_what_if_with_borrowed_content_uses_an_edited_question_and_refuses_an_edited_transcript(
    school, services, client, researcher
):
    def what_if(_, other, **changes):
        asked.append(changes if other else None)
        (future := Future()).set_result(Outcome(3, 3, 3, None))
        return future

    asked, services.inspections.what_if = [], what_if
    own, other = (school.hand_in(school.learners[0], None, result(3, "I think")) for _ in range(2))
    client.cookies[SESSION] = school.tokens[researcher.id]
    shown = {"content_of": other, "transcripts": ["I think\r\n"], "questions": TALK.prompts}
    replies = [
        client.post(f"/oracy/research/{own}/what-if", json=shown | edit)
        for edit in ({}, {"questions": ["Why?"]}, {"transcripts": ["I know"]})
    ]
    assert list(filter(None, asked)) == [{"mute": None}, {"mute": None, "questions": ["Why?"]}]
    assert "not both" in replies[-1].json()["message"]


def test_a_strict_teacher_adjusts_their_levels_and_undoes_it(school, client, drawn):
    assignment, learners = school.set(), school.enrol(*(f"L{n}" for n in range(26)))
    school.hand_in(school.learners[0], assignment, result(3.5, "I"))
    for n, learner in enumerate(learners):
        assert n < 24 or client.post("/oracy/adjustment").is_success == (n == 25)
        school.mark(
            school.hand_in(learner, assignment, result(3 + n % 3 / 2, "I")), 2.5 + n % 3 / 2
        )
    assert (school.register.hand_ins[0].value_text, "Undo the" in drawn("/agreement")) == (
        "B1",
        True,
    )
    client.post("/oracy/adjustment/undo")
    assert school.register.hand_ins[0].value_text == "B1+"

    for learner in [*learners, *school.learners]:
        school.mark(school.hand_in(learner, assignment, result(3, "I")), 3)
    assert "change 28 levels that you accepted" in drawn("/agreement")
    assert not client.post("/oracy/adjustment").is_success


def test_the_gradebook_holds_marks_and_its_text_stays_text(school, client):
    formula, zoe = school.enrol("=1+1", "Zoë 李")
    talk, read = school.set(), school.set(READING.model_copy(update={"title": "A talk"}))
    school.mark(school.hand_in(formula, talk, 4), 2.5, '@SUM(A1)\x07,\n"é"')
    school.hand_in(zoe, talk, 3.37)
    school.hand_in(zoe, read, reading(said("I think so")))
    address = f"/oracy/classes/{school.class_id}/gradebook"
    text = client.get(f"{address}.csv").content
    header, first, *_, last = csv.reader(io.StringIO(text.decode("utf-8-sig")))
    assert (text[:3], header[2], header[7]) == (b"\xef\xbb\xbf", "A talk", "A talk (2)")
    assert first[:7] == ["'=1+1", "", "A2+", "2.5", "marked (edited)", "B2", '\'@SUM(A1)\x07,\n"é"']
    assert [last[n] for n in (0, 2, 3, 7, 8)] == ["Zoë 李", "B1+", "3.37", "60%", "60.0"]
    sheet = load_workbook(io.BytesIO(client.get(f"{address}.xlsx").content)).active
    cells = [(sheet[name].value, sheet[name].data_type) for name in ("A2", "D2", "G2", "A5")]
    assert cells == [("=1+1", "s"), (2.5, "n"), ('@SUM(A1),\n"é"', "s"), ("Zoë 李", "s")]
    assert len(gradebook.table(school.register, blind=False)) == sheet.max_row


def test_a_due_date_is_shown_in_the_browsers_zone(school, drawn):
    school.set(due_at="2027-01-08T17:00+09:00")
    for zone, time in (("Asia/Tokyo", "8 Jan 2027, 17:00"), ("America/Lima", "8 Jan 2027, 03:00")):
        assert f"Due {time}" in drawn("/class", zone=zone, id=school.class_id)


def test_text_stays_text(school, client, drawn):
    tag = '"><img/src=x>'
    (learner,) = school.enrol(tag)
    school.sign_in(learner)
    People(school.database).rename(school.teacher, tag)
    school.classes.change(school.teacher, school.class_id, tag, None)
    client.post("/oracy/written-tasks", json={"title": tag, "part": 3, "prompts": tag})
    assignment = school.set(TALK.model_copy(update={"title": tag, "prompts": (tag,)}))
    school.mark(attempt := school.hand_in(learner, assignment, result(3, tag)), 2, tag)
    own = f"/oracy/classes/{school.class_id}"
    pages = [
        *(
            drawn(f"/class{tab}", id=school.class_id)
            for tab in ("", "-results", "-learners", "-settings")
        ),
        *(drawn(address) for address in ("/classes", "/my-tasks")),
        drawn("/assignment", id=assignment.id),
        drawn("/review", attempt=attempt),
        drawn("/join", code=tag),
        drawn("/assignments", learner),
        drawn("/result", learner, attempt=attempt),
        client.get(f"/oracy/review/{attempt}").text,
        client.post(f"/oracy/assignments/{assignment.id}/match", json={"files": [tag]}).json()[
            "html"
        ],
        client.post(f"{own}/learners", json={"names": [tag], "references": [tag]}).json()["html"],
        client.post(f"{own}/learners/{learner.id}/password").json()["html"],
    ]
    assert {("img/src=x" in page, "<img/" in page) for page in pages} == {(True, False)}


def test_an_export_has_only_marks_that_were_agreed_to_and_a_teachers_own_and_no_names(
    school, tmp_path
):
    (ana, ben), assignment = school.learners, school.set()
    tagged = write(tmp_path / "a.mp3", say("Yes.")).read_bytes() + b"TAGAna"
    with pytest.raises(OracyError, match="nothing to export"):
        corpus_export.export(Research(school.database), tmp_path / "out")
    People(school.database).agree(ana, agreed=True)
    for learner, mark in ((ana, 2.5), (ana, 3), (ana, None), (ben, 2)):
        school.mark(
            school.hand_in(learner, assignment, 3, sound=tagged, name="Ana.mp3"), mark, "Ana!"
        )
    school.mark(school.hand_in(ana, school.set(READING), reading(said("I")), sound=tagged), 4)
    school.hand_in(ana, assignment, 3, sound=tagged)
    corpus_export.export(Research(school.database), out := tmp_path / "out")
    (marked,) = (one for own in layouts.with_marks(out).splits.values() for one in own)
    assert (marked.mark, marked.attempt.answers[0].question) == (2.5, TALK.prompts[0])
    files = [path for path in out.rglob("*") if path.is_file()]
    assert not any(
        re.search(
            f"Ana|7B|Teacher|{ana.id}".encode(),
            p.name.encode() + p.read_bytes()[:999] + p.read_bytes()[-9:],
        )
        for p in files
    )
    assert (len(files), out.stat().st_mode & 0o77) == (2, 0)
    shared = Research(school.database).predictions(school.invited("Res", "researcher"), 9)
    assert ([one.mark for one in shared], shared[0].delivery) == ([None, None, None, 2.5], 3.25)


def test_the_runs_page_compares_two_and_draws_their_curves(school, services, drawn, tmp_path):
    for name, error in (("worse", 0.5), ("baseline", 0.1)):
        (folder := tmp_path / name / "run").mkdir(parents=True)
        each = (Prediction(id=str(n), speaker=str(n), score=n + error, mark=n) for n in (2, 3, 4))
        predictions.write(list(each), folder / "predictions.csv")
        (folder / "curves.csv").write_text("name,step,value\nCASA/loss,1,0.75\n")
    services.runs, researcher = tmp_path, school.invited("Res", "researcher")
    assert re.search(
        r"Ablations.*<b>\+0\.400</b>.*The loss at each", drawn("/runs", researcher), re.S
    )
    assert "<b>-0.400</b>" in drawn("/runs", researcher, a="worse", b="baseline")
