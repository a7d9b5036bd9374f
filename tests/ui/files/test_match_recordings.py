import pytest

from storage.classes.classes import Member
from storage.people.person import Person
from tests.school import READING, TALK
from ui.files import match_recordings

REFERENCES = {
    "Ana López": "S1001",
    "Ana Silva": "S1002",
    "Ana Silva Costa": None,
    "Björn O'Neil": "bjorn.on@example.org",
    "李伟": None,
    "Wei Zhang": "2",
    "Yuki Mori": "1003",
    "Li": None,
    "Li Chen": None,
    "Sam": None,
}
LEARNERS = [Member(Person(name, name), ref, False, False) for name, ref in REFERENCES.items()]


@pytest.mark.parametrize(
    ("file", "owner"),
    [
        ("Ana López.m4a", "Ana López"),
        ("LOPEZ, ANA - 2026-03-01 (1).MP3", "Ana López"),
        ("7B_AnaLo\u0301pez_holiday.wav", "Ana López"),
        ("analopez2.wav", "Ana López"),
        ("s1002.mp3", "Ana Silva"),
        ("ana silva.mp3", "Ana Silva"),
        ("Ana Silva Costa.mp3", "Ana Silva Costa"),
        ("bjorn_oneil.ogg", "Björn O'Neil"),
        ("bjorn.on.ogg", "Björn O'Neil"),
        ("Björn talk.ogg", "Björn O'Neil"),
        ("李伟.m4a", "李伟"),
        ("zhangwei.m4a", "Wei Zhang"),
        ("Chen Li.m4a", "Li Chen"),
        ("Sam recording 3.m4a", "Sam"),
        ("1003_q2.mp3", "Yuki Mori"),
        ("WhatsApp Audio 2027-01-01 at 10.03.22 Sam.opus", "Sam"),
        ("WhatsApp Audio 2027-01-01 at 10.03.22.opus", None),
        ("10-03.m4a", None),
        ("IMG_1003.MOV", None),
        ("Recording 1003.m4a", None),
        ("Ana.mp3", None),
        ("Li.mp3", None),
        ("Ana Smith.mp3", None),
        ("Sam Smith.mp3", None),
        ("Samantha.mp3", None),
        ("S10011.mp3", None),
        ("New Recording 2.m4a", None),
        ("Ana Lopez S1002.mp3", None),
        ("Yuki S1002.mp3", None),
        ("Yuki S1002 holiday.mp3", None),
        ("Sam 1003.mp3", None),
        ("Ana Lopez 1003.mp3", None),
        ("1003 Björn.mp3", None),
        ("Wei bjorn.on.ogg", None),
        ("Ana S1002.mp3", "Ana Silva"),
        ("Yuki 1003.mp3", "Yuki Mori"),
        ("Yuki Mori 1003 holiday.mp3", "Yuki Mori"),
        ("S1002 holiday.mp3", "Ana Silva"),
        ("Ana Lopez and Wei Zhang.mp3", None),
        ("Yuki and Wei Zhang q1.mp3", None),
        ("Wei Zhang with Mori.mp3", None),
        ("Wei Zhang and the sea.mp3", "Wei Zhang"),
        (".mp3", None),
    ],
)
def test_a_file_goes_to_one_learner_or_is_left_to_the_teacher(file, owner):
    assert match_recordings.matched([file], LEARNERS, TALK)[0].learner_id == owner


@pytest.mark.parametrize(
    ("file", "owner", "position"),
    [
        ("7.mp3", "Kim Oh", "all"),
        ("0007_q2.mp3", "Kim Oh", 1),
        ("Kim 7.mp3", "Kim Oh", "all"),
        ("Kim 2.mp3", "Kim Oh", None),
        ("018.mp3", "Lev Bar", "all"),
        ("002.mp3", "Mia Roy", "all"),
        ("ab45.mp3", "Noa Gil", "all"),
        ("Lev Bar 7B.mp3", "Lev Bar", "all"),
        ("09.mp3", "Pia Uhl", "all"),
        ("9.mp3", None, "all"),  # Oto's, or Pia's without its zero
        ("2.mp3", None, None),  # Mia's, or the second sentence
        ("Recording 7.mp3", None, "all"),
        ("Lev 7.mp3", None, "all"),
        ("Lev Bar 007.mp3", None, "all"),
    ],
)
def test_an_id_matches_with_or_without_its_zeros_where_that_is_safe(file, owner, position):
    ids = {"Kim Oh": "007", "Lev Bar": "18", "Mia Roy": "002", "Noa Gil": "AB0045"}
    ids |= {"Oto Sum": "9", "Pia Uhl": "09"}
    learners = [Member(Person(name, name), ref, False, False) for name, ref in ids.items()]
    assert match_recordings.matched([file], learners, READING) == [
        match_recordings.FileMatch(file, owner, position)
    ]


@pytest.mark.parametrize(
    "positions",
    [
        {"Sam 2.m4a": 1, "Sam 1.m4a": 0, "Wei Zhang part 2.m4a": "all", "Li Chen_q2_take1.m4a": 1},
        {"Sam_1_2027-01-02.mp3": 0, "Sam 2 (1).mp3": 1},
        {"Sam.m4a": None, "Sam (1).m4a": None, "Sam 1 2.m4a": None, "Wei Zhang 2.m4a": None},
    ],
)
def test_which_question_a_file_answers(positions):
    matches = match_recordings.matched(list(positions), LEARNERS, READING)
    assert {match.file: match.position for match in matches} == positions
