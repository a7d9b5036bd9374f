import csv
import re

import pytest

from engine.errors import OracyError
from storage.people.people import People
from storage.reports.research import Research
from tests.school import READING, TALK, profiled, reading, said
from tests.speech import say, write
from train.corpora import layouts
from ui.files import corpus_export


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
            school.hand_in(learner, assignment, profiled(3), sound=tagged, name="Ana.mp3"),
            mark,
            "Ana!",
        )
    school.mark(school.hand_in(ana, school.set(READING), reading(said("I")), sound=tagged), 4)
    school.hand_in(ana, assignment, 3, sound=tagged)
    corpus_export.export(Research(school.database), out := tmp_path / "out")
    (marked,) = (one for own in layouts.with_marks(out).splits.values() for one in own)
    assert (marked.mark, marked.attempt.answers[0].question) == (2.5, TALK.prompts[0])
    (row,) = csv.DictReader((out / "manifest.csv").read_text("utf-8-sig").splitlines())
    assert (row["criteria_grammar"], row["correction_kinds"]) == (
        "2.5",
        "agreement; plural; agreement",
    )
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
