from datetime import timedelta

import pytest

from engine.errors import InputError
from storage.classes.classes import Classes
from storage.db.database import Database
from storage.db.tables import now
from storage.errors import NotFoundError
from storage.people import accounts, passwords
from storage.people.accounts import Accounts, NewAccount
from storage.people.people import People
from tests.school import PASSWORD

NEW = NewAccount("Cleo", "cleo", PASSWORD)


def later(monkeypatch, **time):
    monkeypatch.setattr(accounts, "now", lambda: now() + timedelta(**time))


def test_the_first_link_works_once_and_keeps_the_classes_made_with_no_sign_in(tmp_path):
    database = Database(tmp_path)
    people, school = People(database), Accounts(database)
    people.teach(people.add_first()[0])
    Classes(database).make(me := people.everyone()[0], "7B", children=True)
    old, link = school.invite_first_teacher(), school.invite_first_teacher()
    assert school.invitation(link).without_account == [me]
    teacher = school.signed_in(token := school.accept(link, NEW, me.id))
    assert [one.name for one in Classes(database).of(teacher)] == ["7B"]
    for used in (old, link):
        with pytest.raises(NotFoundError):
            school.accept(used, NewAccount("Dev", "dev", PASSWORD))
    assert (school.invite_first_teacher(), teacher in people.everyone()) == (None, False)
    stored = (tmp_path / "oracy.sqlite3").read_bytes()
    assert b"$argon2id$v=19$m=65536,t=3" in stored
    assert not any(secret.encode() in stored for secret in (PASSWORD, token))


def test_an_invitation_outlives_a_mistake_but_not_a_week(school, monkeypatch):
    link = school.accounts.invite(school.teacher, "researcher")
    with pytest.raises(InputError, match="already has"):
        school.accounts.accept(link, NewAccount("Cleo", " TEACHER ", PASSWORD))
    assert school.accounts.invitation(link).role == "researcher"
    later(monkeypatch, days=8)
    with pytest.raises(NotFoundError):
        school.accounts.accept(link, NEW)


@pytest.mark.parametrize("password", ["short", "aaaaaaaa", "Password1", "12345678", "cleo2027"])
def test_a_guessable_password_is_refused(password):
    with pytest.raises(InputError, match="password"):
        passwords.checked_hash(password, "cleo")


def test_a_password_is_the_same_however_its_accents_were_typed(school):
    code = school.register.school_class.code
    school.enrolment.sign_up(code, NewAccount("Cleo", "Cléo", "crème brûlée"))
    token = school.accounts.sign_in("cle\u0301o ", "cre\u0300me bru\u0302le\u0301e")
    assert school.accounts.signed_in(token).role == "learner"


@pytest.mark.parametrize(
    ("username", "password"), [("teacher", "wrong"), ("who", PASSWORD), ("ana", "")]
)
def test_every_failure_to_sign_in_reads_alike(school, username, password):
    with pytest.raises(InputError, match=accounts.WRONG):
        school.accounts.sign_in(username, password)


def test_a_slips_password_may_be_copied_loosely(school):
    (slip,) = school.enrolment.give_passwords(
        school.teacher, school.class_id, [school.learners[0].id]
    )
    assert school.accounts.sign_in("Ana", slip.password.upper().replace("-", "") + " ")


def test_a_learner_on_the_roster_does_not_join_a_second_time(school):
    with pytest.raises(InputError, match="already in this class"):
        school.enrolment.sign_up(
            school.register.school_class.code, NewAccount("ANA", "ana2", PASSWORD)
        )


def test_a_session_ends_when_idle_and_in_any_case(school, monkeypatch):
    busy, idle = (school.accounts.sign_in("teacher", PASSWORD) for _ in range(2))
    alive = []
    for hours in range(1, 14):
        later(monkeypatch, hours=hours, minutes=1)
        alive.append(bool(school.accounts.renew_session(busy)))
        assert hours < 2 or school.accounts.signed_in(idle) is None
    assert alive == [True] * 11 + [False] * 2


def test_signing_out_and_every_new_password_end_sessions(school):
    ana, signed_in = school.learners[0], school.accounts.signed_in
    school.sign_in(ana)
    first = school.tokens[ana.id]
    school.sign_in(ana)
    assert (signed_in(first), signed_in(school.tokens[ana.id])) == (None, ana)
    changed = school.accounts.change_password(ana, PASSWORD)
    assert (signed_in(school.tokens[ana.id]), signed_in(changed)) == (None, ana)
    reset = school.accounts.sign_in("ana", school.accounts.reset_password("Ana"))
    assert (signed_in(changed), signed_in(reset)) == (None, ana)
    school.accounts.sign_out(reset)
    assert signed_in(reset) is None
