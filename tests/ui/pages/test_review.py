"""The review and agreement pages, from planted results."""

import re
from dataclasses import replace

import pytest
from sqlalchemy import event

from storage.attempts.queue import Queue
from storage.people.people import People
from storage.reports import review_queue
from tests.labelled import measured, typical
from tests.school import READING, TALK, reading, result, said
from tests.ui.reviewer import Reviewer
from tests.ui.tab import Tab, client_of
from ui.services import SESSION

WORD = {"answer": 0, "place": 1, "text": "think", "label": "Bad"}


@pytest.fixture
def client(school, school_services):
    return client_of(school_services, cookies={SESSION: school.tokens[school.teacher.id]})


@pytest.fixture
def attempts(school):
    assignment = school.set()
    return [school.hand_in(one, assignment, 3) for one in school.learners]


def listed(page):
    return [attempt for _, attempt in page["queue"]["choices"]]


@pytest.mark.parametrize("blind", [False, True])
def test_the_fluency_measures_are_shown_unless_the_marking_is_blind(school, client, blind):
    scored = result(2, fluency_measures=measured(typical(0)))
    school.hand_in(school.learners[0], school.set(), scored)
    People(school.database).mark_blind(school.teacher, blind=blind)
    assert ("Talk between pauses" in Reviewer(client).text) != blind


def test_the_end_of_the_queue_brings_what_was_not_listed_or_has_come_since(
    school, client, monkeypatch
):
    monkeypatch.setattr(review_queue, "MAX_LISTED", 1)
    (ana, ben), assignment = school.learners, school.set()
    lower, first, bens = (
        school.hand_in(who, assignment, n) for who, n in ((ana, 2), (ana, 3), (ben, 3))
    )
    assert listed(page := Reviewer(client)) == [first]
    assert listed(page.press("save", level="none")) == [first, lower]
    school.mark(lower, 3)
    assert listed(page.press("skip")) == [first, lower, bens]
    school.hand_in(ana, assignment)
    assert re.search(r"You skipped 1\.\s+1 more is being scored", page.press("skip").text)
    school.score(3)
    assert "4 of 4" in page.press("look_again").text


def test_an_empty_queue_leads_back_to_where_it_came_from(school, client):
    assignment = school.set(hidden=True)
    text = Reviewer(client, f"assignment={assignment.id}").text
    assert re.search(rf"Nothing is waiting.*until you release.*\?id={assignment.id}", text, re.S)
    assert ("All done" in text, "Save my mark" in text) == (False, False)


def test_marking_blind_sends_nothing_of_the_models_judgement_until_the_mark(school, client):
    assignment = school.set()
    school.hand_in(school.learners[0], assignment, result(3.37, on_topic=False))
    school.hand_in(school.learners[1], assignment, 3.37)
    Tab(client, "/agreement").do("mark_blind", True)
    telling = re.compile(r"B1\+|3\.[1-9]|[Oo]ff topic|mark Average|mark Excellent|data-label")

    def tells(page):
        """The whole reply, with what is hidden, but for the levels to choose from."""
        return bool(telling.search(re.sub(r"\[\['A1'.*?]]", "", str(page.reply.json()["data"]))))

    page = Reviewer(client)
    assert not (tells(page) or tells(page.press("skip")) or tells(page.press("previous")))
    assert "no level to accept" in page.press("accept").problem
    assert not tells(page.press("save", level=2))
    assert (tells(page.press("previous")), school.register.hand_ins[0].mark.kind) == (True, "blind")


def test_an_attempt_that_was_opened_cannot_be_marked_blind(client, attempts):
    page = Reviewer(client).press("mark_blind", True, comment="Kept")
    assert ("this mark is not blind" in page.text, page.value("comment")) == (True, "Kept")
    assert "hidden until you have marked" in page.press("skip").text


def test_a_draft_stays_with_its_learner(school, client, attempts):
    page = Reviewer(client).press("skip", level=2, comment="For Ana")
    assert (page.value("level"), page.value("comment")) == (None, "")
    assert page.press("save").problem == "Choose your mark first."
    page.press("open_listed", attempts[0]).press("pick", word=WORD).press("label", "Good")
    assert "Ana: marked" in page.press("save").text
    opened = school.open(attempts[0])
    assert (opened.hand_in.mark.value, opened.hand_in.mark.comment) == (2, "For Ana")
    assert (opened.edits[0].detail["after"], page.at["drafts"]) == ("Good", {})


def test_a_colleagues_mark_is_shown_before_it_is_replaced_and_is_passed_over(
    school, client, attempts
):
    colleague, page = school.invited("Colleague"), Reviewer(client)
    school.classes.share(school.teacher, school.class_id, colleague.id)
    for attempt in attempts:
        school.mark(attempt, 2, "Theirs", colleague)
    page.press("pick", word=WORD).press("choose_answer", 0).press("save", level=4, comment="Mine")
    assert "yours was not saved" in page.problem and page["Changes"]["open"]
    assert "Saving yours replaces theirs" in page.text and "Accept" not in page.text
    assert "Passed over Ben" in page.press("save").text
    assert [school.open(one).hand_in.mark.comment for one in attempts] == ["Mine", "Theirs"]


def test_a_changed_transcript_must_be_scored_or_cancelled(school, client, attempts):
    page = Reviewer(client)
    heard = page.value("transcript")
    for action, *choice in (["skip"], ["previous"], ["accept"], ["open_listed", attempts[1]]):
        assert "changed the transcript" in page.press(action, *choice, transcript="?").problem
    assert page["queue"]["value"] == attempts[0]
    assert "English letters" in page.press("correct").problem
    assert page.press("discard").value("transcript") == heard
    assert "being scored" in page.press("correct", transcript="I know\n so", comment="Kept").text
    school.score(result(4, "I know so"))
    assert "The model estimates" in page.press("look_again").text
    assert (page.value("transcript"), page.value("comment")) == ("I know so", "Kept")
    assert page["Go back to what was first heard"] and not page.press("restore").problem
    assert [one.detail["after"] for one in school.open(attempts[0]).edits] == ["I know so", None]


def test_each_answers_transcript_can_be_corrected(school, client):
    task, ana = TALK.model_copy(update={"prompts": ("Why?", "How?")}), school.learners[0]
    recordings = [school.record(ana) for _ in task.prompts]
    attempt = school.attempts.submit(ana, task, recordings, assignment_id=school.set(task).id)
    school.score(result(3, answers=[said("I think"), said("so")]))
    page = Reviewer(client).press("choose_answer", 1)
    assert page.value("transcript") == "so"
    page.press("correct", transcript="no")
    assert school.open(attempt).edits[0].detail["answer"] == 1


def test_a_reading_takes_a_whole_percentage_and_has_no_transcript_to_correct(school, client):
    attempt = school.hand_in(school.learners[0], school.set(READING), reading(said("I think so")))
    page = Reviewer(client)
    assert "Correct the transcript" not in page.text
    assert "whole percentage" in page.press("save", level="percent", percent=101).problem
    page.press("save", percent=0)
    assert Reviewer(client, f"attempt={attempt}").value("percent") == 0


def test_an_attempt_that_failed_is_scored_again(school, client):
    school.hand_in(school.learners[0], school.set())
    (queue := Queue(school.database)).fail(queue.take(), "No memory", again=False)
    assert (page := Reviewer(client))["Score it again"]
    assert "being scored" in page.press("retry").text


def test_a_deleted_attempt_leaves_the_queue(school, client, attempts):
    assert "Ana: deleted" in (page := Reviewer(client)).press("delete").text
    assert listed(page.press("previous")) == attempts[1:]
    assert [one.id for one in school.register.hand_ins] == attempts[1:]


def test_text_stays_text(school, client):
    (learner,) = school.enrol(tag := '"><img/src=x>')
    People(school.database).rename(school.teacher, tag)
    school.classes.change(school.teacher, school.class_id, tag, None)
    assignment = school.set(TALK.model_copy(update={"title": tag, "prompts": (tag,)}))
    attempt = school.hand_in(learner, assignment, result(3, tag))
    page = Reviewer(client, f"attempt={attempt}")
    school.mark(attempt, 2, tag, replace(school.teacher, name=tag))
    for action in ("accept", "skip"):
        markup = "".join(
            p["value"] or "" for p in page.press(action).shown() if "html_template" in p
        )
        assert ("img/src=x" in markup, "<img/" in markup) == (True, False)


def test_the_number_of_queries_is_the_same_for_a_larger_class(school, client):
    asked = []
    event.listen(school.database.engine, "before_cursor_execute", lambda *a: asked.append(a[2]))

    def count(learners, assignments):
        for assignment in [school.set() for _ in range(assignments)]:
            names = [school.hand_in(one, assignment, result(3, "I think so")) for one in learners]
            school.mark(names[0], 3)
        school.open(Reviewer(client).at["attempt"])
        asked.clear()
        Reviewer(client)
        return len(asked)

    few = count(school.learners, 1)
    assert count(school.enrol(*(f"Learner {n}" for n in range(12))), 3) == few > 2


def test_no_difference_is_not_called_lower(school, client, attempts):
    school.mark(attempts[0], 3, teacher=replace(school.teacher, blind=True))
    assert "<b>The same</b> as you" in Tab(client, "/agreement").text


def test_a_strict_teacher_adjusts_their_levels_and_undoes_it(school, client):
    assignment, learners = school.set(), school.enrol(*(f"L{n}" for n in range(26)))
    school.hand_in(school.learners[0], assignment, result(3.5, "I"))
    page = Tab(client, "/agreement")
    for n, learner in enumerate(learners):
        assert n < 24 or bool(page.do("adjust").problem) == (n == 24)
        school.mark(
            school.hand_in(learner, assignment, result(3 + n % 3 / 2, "I")), 2.5 + n % 3 / 2
        )
    assert (school.register.hand_ins[0].value_text, "Undo the" in page.text) == ("B1", True)
    assert "Undo the" not in page.do("undo_adjustment").text
    assert school.register.hand_ins[0].value_text == "B1+"

    for learner in [*learners, *school.learners]:
        school.mark(school.hand_in(learner, assignment, result(3, "I")), 3)
    assert "change 28 levels that you accepted" in Tab(client, "/agreement").text
    assert page.do("adjust").problem
