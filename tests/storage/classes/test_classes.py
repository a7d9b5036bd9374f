from contextlib import nullcontext
from datetime import timedelta

import pytest

from engine.errors import InputError
from storage.attempts import recordings
from storage.attempts.recordings import Recordings
from storage.classes import classes
from storage.classes.classes import Classes
from storage.classes.enrolment import Enrolment, RosterEntry
from storage.classes.erasure import Erasure
from storage.classes.written_tasks import WrittenTasks
from storage.db.database import Database
from storage.db.tables import now
from storage.errors import NotFoundError
from storage.people.people import People
from tests.school import TALK, result, stored


def names(register):
    return [(member.person.name, member.reference) for member in register.learners]


def files(school):
    return len(list(school.database.recordings.iterdir()))


def test_a_roster_added_again_adds_only_the_new_and_tells_namesakes_apart(school):
    roster = [
        RosterEntry("ANA", "1"),
        RosterEntry("Wei Li", "2"),
        RosterEntry("Wei Li", "3"),
        RosterEntry("Émile"),
    ]
    first = school.enrolment.add(school.teacher, school.class_id, roster)
    again = school.enrolment.add(
        school.teacher, school.class_id, [*roster, RosterEntry("Wei Li", "4")]
    )
    assert (first.already, len(first.new), again.new) == (["ANA"], 3, ["Wei Li"])
    by_email = school.enrolment.add(
        school.teacher, school.class_id, [RosterEntry("Ana", "a@b.test")]
    )
    assert (by_email.new, school.register.learners[-1].label) == ([], "Wei Li (4)")
    usernames = [member.person.username for member in school.register.learners]
    assert usernames == ["ana", "ben", "emile", "wei.li", "wei.li2", "wei.li3"]


def test_classes_that_each_number_from_one_are_not_mixed_up(school):
    school.enrolment.add(
        school.teacher, school.class_id, [RosterEntry("Ana", "1"), RosterEntry("Ben", "2")]
    )
    other = school.classes.make(school.teacher, "8A", children=False)
    added = school.enrolment.add(
        school.teacher, other, [RosterEntry("Cleo", "1"), RosterEntry("Ben", "2")]
    )
    assert (added.new, added.known) == (["Cleo"], ["Ben"])


def test_a_renumbered_roster_is_refused_and_loses_nobody(school):
    school.enrolment.add(
        school.teacher, school.class_id, [RosterEntry("Ana", "1"), RosterEntry("Ben", "2")]
    )
    with pytest.raises(InputError, match="ID 2 is Ben's"):
        school.enrolment.add(
            school.teacher, school.class_id, [RosterEntry("Zoe"), RosterEntry("Arun", "2")]
        )
    assert names(school.register) == [("Ana", "1"), ("Ben", "2")]


@pytest.mark.parametrize(
    ("name", "same"),
    [
        ("Lopez, Ana", True),
        ("Ana María López", True),
        ("Ana", True),
        ("Ben Lopez", False),
        ("Ana Smith", False),
        ("Lopez", False),
    ],
)
def test_an_id_that_is_in_the_class_needs_its_own_learners_name(school, name, same):
    school.enrolment.add(school.teacher, school.class_id, [RosterEntry("Ana Lopez", "007")])
    with nullcontext() if same else pytest.raises(InputError, match="is Ana Lopez's"):
        added = school.enrolment.add(school.teacher, school.class_id, [RosterEntry(name, "007")])
        assert added.already == [name]


def test_a_name_with_the_surname_first_is_the_same_name(school):
    school.enrol("Bell, Sam")
    added = school.enrolment.add(
        school.teacher, school.class_id, [RosterEntry("Sam Bell"), RosterEntry("Bell Sam")]
    )
    assert (added.already, added.new) == (["Sam Bell"], ["Bell Sam"])


@pytest.mark.parametrize(
    ("name", "alike"),
    [
        ("Cleo Márquez", True),
        ("Marquez Cleo", True),
        ("Cleopatra Marquez", True),
        ("Cleo Wu", False),
    ],
)
def test_a_new_name_that_is_like_a_former_learners_is_pointed_out(school, name, alike):
    (cleo,), own = school.enrol("Cleo Marquez"), (school.teacher, school.class_id)
    assert school.enrolment.preview(*own, [RosterEntry(name), RosterEntry(cleo.name)]).alike == {}
    school.sign_in(cleo)
    school.enrolment.remove(*own, cleo.id, wholly=False)
    assert school.enrolment.preview(*own, [RosterEntry(name)]).alike == (
        {name: cleo.name} if alike else {}
    )


def test_an_id_that_has_lost_its_zeros_is_the_same_learners(school):
    for reference in ("007", "7"):
        school.enrolment.add(school.teacher, school.class_id, [RosterEntry("Cleo", reference)])
    assert names(school.register)[2:] == [("Cleo", "007")]


def test_a_preview_tells_what_adding_would_and_stores_nothing(school):
    roster, before = [RosterEntry("Ana", "1"), RosterEntry("Cleo", "2")], school.register
    told = school.enrolment.preview(school.teacher, school.class_id, roster)
    assert school.register == before
    assert school.enrolment.add(school.teacher, school.class_id, roster) == told


@pytest.mark.parametrize(
    ("entry", "returns"),
    [(RosterEntry("Ana", "1"), True), (RosterEntry("ana"), True), (RosterEntry("Ana", "2"), False)],
)
def test_a_learner_who_is_added_again_gets_their_account_back(school, entry, returns):
    ana, own = school.learners[0], (school.teacher, school.class_id)
    school.enrolment.add(*own, [RosterEntry("Ana", "1")])
    school.sign_in(ana)
    school.enrolment.remove(*own, ana.id, wholly=False)
    assert bool(school.enrolment.add(*own, [entry]).known) == returns
    member = school.register.learners[0]
    assert (member.person.id == ana.id, member.reference) == (returns, "1" if returns else "2")


def test_a_deleted_classs_learners_are_found_by_name_and_id_and_only_by_its_teacher(school):
    (ana, ben), colleague = school.learners, school.invited("Colleague")
    school.enrolment.add(school.teacher, school.class_id, [RosterEntry("Ana", "1")])
    school.sign_in(ana), school.sign_in(ben)
    school.classes.delete(school.teacher, school.class_id)
    for teacher, known in ((colleague, []), (school.teacher, ["Ana"])):
        class_id = school.classes.make(teacher, "8B", children=False)
        added = school.enrolment.add(
            teacher, class_id, [RosterEntry("Ana", "1"), RosterEntry("Ben")]
        )
        assert added.known == known


@pytest.mark.parametrize("has_left", [False, True])
def test_two_accounts_are_merged_with_all_their_work(school, has_left):
    ana, (twin,), assignment = school.learners[0], school.enrol("Anna"), school.set()
    own = (school.teacher, school.class_id)
    school.enrolment.add(*own, [RosterEntry("Anna", "7")])
    school.sign_in(twin)
    school.mark(school.hand_in(twin, assignment, 3), 2)
    practice = [school.hand_in(learner, None, 3) for learner in (twin, ana)]
    People(school.database).agree(ana, agreed=True)
    if has_left:
        school.enrolment.remove(*own, twin.id, wholly=False)
        assert [one.name for one in school.enrolment.former(*own)] == ["Anna"]
    school.enrolment.merge(*own, ana.id, twin.id)
    saved = school.attempts.history(ana, 0, 9)
    assert [one.id for one in saved[:2]] == practice[::-1]
    assert [one.hand_in.value_text for one in saved[2:]] == ([] if has_left else ["A2"])
    assert Recordings(school.database).get(ana, saved[1].recordings[0].id).path.exists()
    assert names(school.register) == [("Ana", None if has_left else "7"), ("Ben", None)]
    assert school.accounts.signed_in(school.tokens[twin.id]) is None
    assert not school.register.learners[0].person.agreed  # the other account had not


def test_an_account_is_not_merged_away_from_another_teacher_or_into_itself(school):
    (ana, ben), colleague = school.learners, school.invited("Colleague")
    theirs = school.classes.make(colleague, "8A", children=False)
    school.classes.join(ben, school.classes.register(colleague, theirs).school_class.code)
    for other, message in ((ben, "another teacher's"), (ana, "different"), (colleague, "no such")):
        with pytest.raises(InputError, match=message):
            school.enrolment.merge(school.teacher, school.class_id, ana.id, other.id)
    assert len(school.register.learners) == 2


def test_saying_that_one_teaches_is_undone_once_there_are_no_classes(tmp_path):
    people, classes = People(database := Database(tmp_path)), Classes(database)
    people.teach(people.add_first()[0])
    class_id = classes.make(teacher := people.everyone()[0], "7B", children=True)
    with pytest.raises(InputError, match="classes first"):
        people.stop_teaching(teacher)
    classes.delete(teacher, class_id)
    people.stop_teaching(teacher)
    assert people.everyone()[0].role == "learner"


def test_a_roster_never_takes_over_another_teachers_learner(school):
    school.enrolment.add(school.teacher, school.class_id, [RosterEntry("Ana", "1")])
    colleague = school.invited("Colleague")
    theirs = school.classes.make(colleague, "8A", children=False)
    assert school.enrolment.add(colleague, theirs, [RosterEntry("Ana", "1")]).new == ["Ana"]


def test_too_long_a_roster_adds_nobody(school, monkeypatch):
    monkeypatch.setattr(classes, "MAX_LEARNERS", 3)
    with pytest.raises(InputError, match="at most 3"):
        school.enrol("Cleo", "Dev")
    assert len(school.register.learners) == 2


def test_with_no_sign_in_a_name_is_a_person(tmp_path):
    database = Database(tmp_path)
    people = People(database)
    people.teach(people.add_first()[0])
    teacher, ana = people.everyone()[0], people.add("Ana")
    class_id = Classes(database).make(teacher, "7B", children=True)
    Enrolment(database).add(
        teacher, class_id, [RosterEntry("ana"), RosterEntry("Li", "1"), RosterEntry("Li", "2")]
    )
    register = Classes(database).register(teacher, class_id)
    assert names(register) == [("Ana", None), ("Li", "1"), ("Li (2)", "2")]
    assert (register.learners[0].person.id, len(people.everyone())) == (ana.id, 4)


def test_a_code_is_typed_any_way_until_it_is_changed(school):
    other, ana = school.classes.make(school.teacher, "8A", children=False), school.learners[0]
    code = school.classes.register(school.teacher, other).school_class.code
    school.classes.join(ana, f" {code.upper().replace('-', ' ')} ")
    assert [one.name for one in school.classes.of(ana)] == ["7B", "8A"]
    school.classes.renew_code(school.teacher, other, closed=True)
    for typed in (code, ""):
        with pytest.raises(NotFoundError):
            school.classes.join(school.learners[1], typed)


def test_a_class_keeps_a_teacher(school):
    with pytest.raises(InputError, match="needs a teacher"):
        school.classes.unshare(school.teacher, school.class_id, school.teacher.id)
    with pytest.raises(InputError, match="classes first"):
        Erasure(school.database).delete_person(school.teacher)


def test_a_learner_deletes_their_practice_and_a_teacher_their_work(school):
    ana, assignment = school.learners[0], school.set()
    school.mark(handed := school.hand_in(ana, assignment, result(3, "hush")), 2, "hush")
    school.hand_in(ana, None, 3)
    Erasure(school.database).delete_person(ana)
    assert ([saved.id for saved in school.attempts.history(ana, 0, 9)], files(school)) == (
        [handed],
        1,
    )
    practice = school.hand_in(ana, None, 3)
    school.enrolment.remove(school.teacher, school.class_id, ana.id, wholly=False)
    assert ([saved.id for saved in school.attempts.history(ana, 0, 9)], files(school)) == (
        [practice],
        1,
    )
    Erasure(school.database).delete_person(ana)
    left = stored(school.database)
    assert (b"hush" in left, ana.id.encode() in left, files(school)) == (False, False, 0)


def test_an_account_that_another_class_needs_is_not_deleted(school):
    ana, other = school.learners[0], school.classes.make(school.teacher, "8A", children=False)
    school.classes.join(ana, school.classes.register(school.teacher, other).school_class.code)
    school.hand_in(ana, school.set(), 3)
    with pytest.raises(InputError, match="another class"):
        school.enrolment.remove(school.teacher, school.class_id, ana.id, wholly=True)
    assert (len(school.register.learners), files(school)) == (2, 1)


def test_deleting_a_class_takes_its_work_and_pictures_but_no_practice(school):
    (ana, ben), written = school.learners, WrittenTasks(school.database)
    task = TALK.model_copy(
        update={"id": "", "picture": written.add_picture(school.teacher, b"photo")}
    )
    task_id = written.save(school.teacher, task)
    school.mark(school.hand_in(ben, school.set(task), 3), 2)
    written.delete(school.teacher, task_id)
    assert written.picture(ben, task.picture) == b"photo"
    practice = school.hand_in(ana, None, 3)
    school.classes.delete(school.teacher, school.class_id)
    assert (school.attempts.get(ana, practice).result.score, files(school)) == (3, 1)
    left = stored(school.database)
    assert (ben.id.encode() in left, b"photo" in left) == (False, False)


@pytest.mark.parametrize(
    ("for_class", "for_school", "expired"),
    [(None, None, []), (20, 20, []), (5, None, ["handed"]), (20, 5, ["handed", "practice"])],
)
def test_recordings_expire_and_results_and_marks_stay(
    school, monkeypatch, for_class, for_school, expired
):
    ana, assignment = school.learners[0], school.set()
    attempts = {
        "handed": school.hand_in(ana, assignment, 3),
        "practice": school.hand_in(ana, None, 3),
    }
    attempts["unscored"] = school.hand_in(ana, assignment)
    school.mark(attempts["handed"], 2)
    school.classes.change(school.teacher, school.class_id, "7B", for_class)
    monkeypatch.setattr(recordings, "now", lambda: now() + timedelta(days=10))
    Recordings(school.database).expire(for_school)
    saved = {name: school.attempts.get(ana, attempt) for name, attempt in attempts.items()}
    assert [name for name, one in saved.items() if one.expired] == expired
    assert (files(school), saved["handed"].mark.value, saved["handed"].result.score) == (
        3 - len(expired),
        2,
        3,
    )
    if expired:
        with pytest.raises(InputError, match="expired"):
            school.marking.correct_transcript(school.teacher, attempts["handed"], 1, 0, "Other")
        assert school.attempts.get(ana, attempts["handed"]) == saved["handed"]
