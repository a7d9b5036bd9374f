from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import event, select

from engine.errors import InputError
from engine.marks.adjustment import Adjustment, AdjustmentLine
from storage.db.tables import AttemptRow, EditRow
from storage.errors import ChangedError, NotFoundError
from tests.school import FINGERPRINT, READING, REFUSED, reading, result, said


@pytest.fixture
def ana(school):
    return school.learners[0]


def work(school, learner, assignment):
    return school.register.work(learner.id, assignment)


@pytest.mark.parametrize(("counts", "level"), [("best", "B2"), ("first", "A2"), ("last", "B1")])
def test_which_attempt_counts(school, ana, counts, level):
    assignment = school.set(counts=counts)
    for scored in (REFUSED, 2, 4, 3, REFUSED):
        school.hand_in(ana, assignment, scored)
    assert work(school, ana, assignment).counting.value_text == level


def test_an_unmarked_attempt_never_displaces_a_mark_but_comes_up_for_review(school, ana):
    assignment = school.set()
    school.hand_in(ana, assignment, 3.5)
    school.mark(school.hand_in(ana, assignment, 4), 2)
    assert (
        work(school, ana, assignment).counting.value_text,
        work(school, ana, assignment).to_review,
    ) == ("A2", None)
    better = school.hand_in(ana, assignment, 4.2)
    assert (
        work(school, ana, assignment).counting.value_text,
        work(school, ana, assignment).to_review.id,
    ) == ("A2", better)
    school.mark(better, 3)
    assert work(school, ana, assignment).counting.value_text == "B1"


@pytest.mark.parametrize("counts", ["best", "first", "last"])
def test_no_mark_sets_an_attempt_aside_and_never_displaces_a_mark(school, ana, counts):
    assignment = school.set(counts=counts, max_attempts=3)
    for scored in (REFUSED, 4):
        school.mark(school.hand_in(ana, assignment, scored), None)
    assert work(school, ana, assignment).counting.value_text == "No mark"
    real = school.hand_in(ana, assignment, 2)
    assert work(school, ana, assignment).to_review.id == real
    school.mark(real, 3)
    school.mark(school.hand_in(ana, assignment, 4), None)
    own = work(school, ana, assignment)
    assert (own.counting.value_text, own.to_review, own.left) == ("B1", None, 2)


@pytest.mark.parametrize("counts", ["best", "last"])
@pytest.mark.parametrize("later", [2, 4, result(3, on_topic=False), result(3).but(score=None)])
def test_an_attempt_handed_in_after_a_mark_comes_up_whatever_its_estimate(
    school, ana, counts, later
):
    assignment = school.set(counts=counts)
    school.mark(school.hand_in(ana, assignment, 4), 2)
    second = school.hand_in(ana, assignment, later)
    assert work(school, ana, assignment).to_review.id == second
    school.mark(second, 3)
    own = work(school, ana, assignment)
    assert (own.counting.id, own.to_review) == (second, None)


@pytest.mark.parametrize("hidden", [False, True])
def test_no_mark_gives_the_attempt_back_and_the_work_is_due_again(school, ana, hidden):
    assignment = school.set(max_attempts=1, hidden=hidden)
    school.mark(school.hand_in(ana, assignment, 3), None, "Wrong file")
    own = school.assignments.work(ana, assignment.id)
    assert (own.left, own.handed_in, "Wrong file" in repr(own)) == (1, False, not hidden)
    school.hand_in(ana, assignment, 3)
    assert school.assignments.work(ana, assignment.id).left == 0


def upload(school, learner, assignment, *sounds):
    files = [sound and school.record(school.teacher, sound) for sound in sounds]
    name = school.assignments.hand_in_for(
        school.teacher, assignment.id, learner.id, assignment.task, files
    )
    saved = school.attempts.get(learner, name)
    return name, [answer.audio.read_bytes() for answer in saved.for_scoring.answers]


def test_answers_uploaded_apart_make_one_attempt_and_a_second_take_another(school, ana):
    assignment = school.set(READING)
    first, _ = upload(school, ana, assignment, None, b"two")
    school.score(reading(said("Three cats")))
    assert upload(school, ana, assignment, b"one", None) == (first, [b"one", b"two"])
    school.score(reading(said("I think so"), said("Three cats")))
    assert [one.value_text for one in school.register.hand_ins] == ["100%"]
    again, sounds = upload(school, ana, assignment, b"again", None)
    assert (again == first, sounds) == (False, [b"again"])


@pytest.mark.parametrize("counts", ["best", "first", "last"])
def test_a_marked_half_that_is_made_whole_keeps_its_labels_and_comes_up_again(school, ana, counts):
    assignment = school.set(READING, counts=counts)
    half, _ = upload(school, ana, assignment, None, b"two")
    school.score(reading(said("Three cats", "TH")))
    school.marking.label_word(school.teacher, half, 0, 0, 0, "Good")
    school.mark(half, 50)
    assert upload(school, ana, assignment, b"one", None) == (half, [b"one", b"two"])
    school.score(reading(said("I think so"), said("Three cats", "TH")))
    own, edits = work(school, ana, assignment), school.marking.get(school.teacher, half).edits
    assert (own.to_review.id, own.to_review.value_text, own.used) == (half, "100%", 1)
    assert [edit.what for edit in edits] == ["word", "mark", "answers"]


def test_changing_an_old_mark_leaves_a_later_attempt_waiting(school, ana):
    assignment = school.set()
    school.mark(first := school.hand_in(ana, assignment, 4), 2)
    second = school.hand_in(ana, assignment, 3)
    for value, comment in ((2, "Only a comment"), (2.5, "")):
        school.mark(first, value, comment)
        assert work(school, ana, assignment).to_review.id == second


def test_giving_a_word_the_label_that_it_has_is_no_change(school, ana):
    attempt = school.hand_in(ana, school.set(), 3)
    school.marking.label_word(school.teacher, attempt, 0, 0, 0, "Excellent")
    assert school.marking.get(school.teacher, attempt).edits == []


def test_a_doubted_attempt_has_no_result_until_a_teacher_settles_it(school, ana):
    assignment = school.set()
    school.hand_in(ana, assignment, 2)
    doubted = school.hand_in(ana, assignment, result(4, on_topic=False))
    school.attempts.overrule_topic(ana, doubted)
    assert (
        work(school, ana, assignment).counting.value,
        work(school, ana, assignment).to_review.id,
    ) == (2, doubted)
    school.marking.accept(school.teacher, doubted, 0, 4, "")
    assert work(school, ana, assignment).counting.value == 4


def test_the_limit_on_attempts_spares_a_dead_microphone_and_a_second_press(school, ana):
    assignment = school.set(max_attempts=1)
    school.hand_in(ana, assignment, REFUSED)
    sent = (ana, assignment.task, [school.record(ana)])
    first = school.attempts.submit(*sent, assignment_id=assignment.id)
    assert school.attempts.submit(*sent, assignment_id=assignment.id) == first
    with pytest.raises(InputError, match="no attempts left"):
        school.hand_in(ana, assignment)
    school.marking.delete(school.teacher, first)
    assert school.assignments.work(ana, assignment.id).left == 1


def test_late_work_is_taken_and_a_teachers_upload_is_not_late(school, ana):
    assignment = school.set(due_at=datetime.now(UTC) - timedelta(minutes=1), max_attempts=1)
    school.hand_in(ana, assignment)
    sent = (school.teacher, assignment.id, ana.id, assignment.task, [school.record(school.teacher)])
    uploaded = school.assignments.hand_in_for(*sent)
    assert school.assignments.hand_in_for(*sent) == uploaded
    assert [one.late for one in work(school, ana, assignment).hand_ins] == [True, False]
    assert school.attempts.get(ana, uploaded).recordings[0].path.read_bytes() == b"abc"


def test_a_mark_is_what_counts_and_the_models_result_stays_beside_it(school, ana):
    attempt = school.hand_in(ana, school.set(), 4)
    school.mark(attempt, 2.5, " Slow down. ")
    saved = school.attempts.get(ana, attempt)
    assert (saved.counted.level, saved.result.level, saved.mark.comment) == (
        "A2+",
        "B2",
        "Slow down.",
    )
    school.mark(attempt, None)
    assert not school.attempts.get(ana, attempt).has_level
    edits = school.marking.get(school.teacher, attempt).edits
    assert [(edit.teacher, edit.detail["value"]) for edit in edits] == [
        ("Teacher", 2.5),
        ("Teacher", None),
    ]


@pytest.mark.parametrize("value", [3.2, 6, 1, float("nan"), 80])
def test_a_level_is_a_half_step(school, ana, value):
    with pytest.raises(InputError, match="half steps"):
        school.mark(school.hand_in(ana, school.set(), 3), value)


def test_hidden_levels_and_marks_reach_the_learner_only_on_release(school, ana):
    assignment = school.set(hidden=True)
    attempt = school.hand_in(ana, assignment, 3.37)
    school.mark(attempt, 4.5, "Splendid")

    def seen():
        every = (school.attempts.get(ana, attempt), school.attempts.history(ana, 0, 9))
        text = repr((every, school.assignments.of_learner(ana)))
        return [
            part in text
            for part in ("3.37", "3.62", "3.12", "2.87", "B1+", "B2", "4.5", "Splendid")
        ]

    assert not any(seen())
    school.assignments.release(school.teacher, assignment.id)
    assert seen() == [True] * 5 + [False] + [True] * 2  # the tip no longer names a level


def test_a_mark_records_whether_it_was_blind_edited_or_accepted(school, ana):
    assignment, blind = school.set(), replace(school.teacher, blind=True)
    unseen, seen, same, other = (school.hand_in(ana, assignment, 3.1) for _ in range(4))
    with pytest.raises(InputError, match="no level to accept"):
        school.marking.accept(blind, unseen, 0, 3, "")
    school.open(seen)
    marks = [
        school.mark(unseen, 3, teacher=blind),
        school.mark(unseen, 3, "Only a comment", teacher=blind),
        school.mark(seen, 2, teacher=blind),
        school.mark(same, 3),
        school.mark(other, 4),
        school.mark(unseen, 4, teacher=blind),
    ]
    assert [m.kind for m in marks] == ["blind", "blind", "edited", "accepted", "edited", "edited"]
    given = sorted(
        (one.mark.kind, one.mark.value) for one in school.marking.given_marks(school.teacher)
    )
    assert given == [("accepted", 3), ("blind", 3), ("edited", 2), ("edited", 4)]


def test_a_colleague_who_gives_a_blind_mark_again_has_not_marked_blind(school, ana):
    colleague = school.invited("Colleague")
    school.classes.share(school.teacher, school.class_id, colleague.id)
    attempt = school.hand_in(ana, school.set(), 3)
    school.mark(attempt, 2, teacher=replace(school.teacher, blind=True))
    assert school.mark(attempt, 2, "I agree", teacher=colleague).kind == "edited"


def test_two_teachers_do_not_overwrite_each_other(school, ana):
    colleague = school.invited("Colleague")
    school.classes.share(school.teacher, school.class_id, colleague.id)
    attempt = school.hand_in(ana, school.set(), 3)
    school.marking.mark(colleague, attempt, 0, 2, "First")
    for edit in (
        lambda: school.marking.mark(school.teacher, attempt, 0, 4, "Second"),
        lambda: school.marking.accept(school.teacher, attempt, 0, 3, ""),
        lambda: school.marking.label_word(school.teacher, attempt, 0, 0, 1, "Good"),
        lambda: school.marking.correct_transcript(school.teacher, attempt, 0, 0, "I sink"),
    ):
        with pytest.raises(ChangedError, match="Colleague changed this"):
            edit()
    assert school.attempts.get(ana, attempt).mark.comment == "First"
    school.marking.mark(school.teacher, attempt, 1, 4, "Second")
    assert school.attempts.get(ana, attempt).mark.comment == "Second"


def test_a_corrected_transcript_is_scored_again_and_keeps_marks_labels_and_the_old_result(
    school, ana
):
    attempt = school.hand_in(ana, school.set(), first := result(3, "um I think so"))
    school.marking.label_word(school.teacher, attempt, 0, 0, 2, "Good")
    school.mark(attempt, 2)
    school.marking.correct_transcript(school.teacher, attempt, 2, 0, "I think so")
    assert school.attempts.get(ana, attempt).for_scoring.answers[0].meant == "I think so"
    answer = first.answers[0]
    school.score(result(4, answers=[answer.but(words=answer.words[1:])]))
    saved = school.attempts.get(ana, attempt)
    assert (saved.mark.value, saved.result.score) == (2, 4)
    assert [word.label for word in saved.result.answers[0].words] == [
        "Excellent",
        "Good",
        "Excellent",
    ]
    with school.database.transaction() as session:
        assert session.scalar(select(EditRow.replaced).filter_by(what="transcript"))["score"] == 3
        assert (
            session.scalar(select(AttemptRow.result))["answers"][0]["words"][1]["label"]
            == "Average"
        )


def test_a_readings_percentage_is_of_the_whole_task_and_follows_the_teachers_labels(school, ana):
    assignment = school.set(READING)
    attempt = school.hand_in(ana, assignment, reading(said("I think so", "TH")))
    assert work(school, ana, assignment).counting.value_text == "40%"
    school.marking.label_word(school.teacher, attempt, 0, 0, 1, "Excellent")
    one = work(school, ana, assignment).counting
    sounds = school.classes.sounds(school.teacher, school.class_id, [one.id])[one.id]
    assert (one.value_text, one.summary.percent, sounds["TH"]["wrong"]) == ("60%", 40, 0)
    assert (school.mark(attempt, 60).kind, school.mark(attempt, 0).kind) == ("accepted", "edited")
    with pytest.raises(InputError, match="percentage"):
        school.mark(attempt, 101)


def test_an_adjustment_moves_only_the_classs_estimates_and_is_undone(school, ana):
    attempt, practice = school.hand_in(ana, school.set(), 4), school.hand_in(ana, None, 4)
    line = AdjustmentLine(scores=(2, 4), shifts=(0, -1))

    def levels(fingerprint):
        adjustment = (
            Adjustment(line=line, bundle_fingerprint=fingerprint, ceiling=4.25, teacher="T")
            if fingerprint
            else None
        )
        school.classes.adjust(school.teacher, adjustment)
        own = [school.attempts.get(ana, name).result.level for name in (attempt, practice)]
        return [school.register.hand_ins[0].value_text, *own]

    assert levels(FINGERPRINT) == ["B1", "B1", "B2"]
    with pytest.raises(ChangedError, match="estimate has changed"):
        school.marking.accept(school.teacher, attempt, 0, 4, "")
    assert levels("another bundle") == levels(None) == ["B2"] * 3


def test_a_class_is_read_in_as_many_queries_whatever_its_size(school):
    def queries():
        asked = []
        event.listen(
            school.database.engine, "before_cursor_execute", note := lambda *a: asked.append(a[2])
        )
        assert school.register.hand_ins
        event.remove(school.database.engine, "before_cursor_execute", note)
        assert not any("attempts.result" in statement for statement in asked)
        return len(asked)

    school.hand_in(school.learners[0], school.set(), 3)
    few = queries()
    for learner in school.enrol(*"CDEFGH"):
        school.hand_in(learner, school.set(), 3)
    assert queries() == few


def test_only_a_teacher_of_its_class_reaches_an_attempt(school):
    ana = school.learners[0]
    attempt = school.hand_in(ana, school.set(), 3)
    for person in (
        ana,
        replace(school.teacher, id="another"),
        replace(school.teacher, role="learner"),
    ):
        with pytest.raises(NotFoundError, match="no such attempt"):
            school.marking.get(person, attempt)
