"""The corpora that only the grammar tagger reads."""

import gzip
import json

import pytest

from train.corpora import conversations, jle, written
from train.corpora.errors import CorpusError

SPLITS = ("train", "dev", "test")


def save(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))


def test_no_dialogue_or_recording_is_in_two_splits(tmp_path):
    turn = {"said": " I go", "corrected": "I went"}
    rows = [{"id": f"d{n}", "split": "dev" if n < 5 else "train"} | turn for n in range(40)]
    save(tmp_path / conversations.ERACOND, rows * 2)
    talk = [{"id": f"K{n:02}{part}", "text": "hello"} for n in range(40) for part in "AB"]
    save(tmp_path / conversations.NATIVE_TALK, talk)
    for read in (conversations.eracond, conversations.native_talk):
        speakers = [{one.speaker for one in read(tmp_path, split)} for split in SPLITS]
        assert all(speakers)
        assert sum(map(len, speakers)) == len(set().union(*speakers)) == 40
    assert len(conversations.eracond(tmp_path, "test")) == 10


def test_jles_corrections_are_not_taken_from_another_corpus(tmp_path):
    row = {"id": "1", "split": "train", "corrected": ""}
    save(tmp_path / conversations.ERACOND, [row | {"said": "typed"}])
    save(tmp_path / "nict-jle" / jle.CORRECTIONS, [row | {"said": "spoken"}])
    save(tmp_path / "nict-jle" / jle.INTERVIEWS, [])
    assert [one.said for one in jle.corrections(tmp_path, "train")] == ["spoken"]


def test_a_damaged_corpus_is_named(tmp_path):
    save(tmp_path / conversations.JFLEG, [{"said": "no rewritings"}])
    with pytest.raises(CorpusError, match="jfleg"):
        conversations.jfleg(tmp_path)


def test_the_textbook_cases_are_not_trained_on():
    trained = {side for one in written.mistakes("train") for side in (one.said, one.corrected)}
    assert not any(set("{|}") & set(text) for text in trained)
    cases = [case for split in SPLITS for case in written.textbook(split)]
    assert len(cases) > 700
    assert not trained & {text for case in cases for text in (case.said, *case.right)}
