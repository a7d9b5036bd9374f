import gzip
import json
import shutil

import pytest

from engine.errors import OracyError
from train.casa import evaluation, trainer
from train.corpora import jle, layouts, speechocean
from train.corpora.errors import CorpusError
from train.recipe import load_recipe

MARKS, NOTES = "reference-materials/sla-marks", "reference-materials/annotations"


@pytest.fixture
def copy(tests_taken, tmp_path):
    return shutil.copytree(tests_taken, tmp_path / "sandi")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_speak_and_improve(copy):
    folder = copy / "data/flac/dev/a"
    for name in ("SIdev-00001-P10002", "SIdev-00001-P20001", "SIdev-00007-P10003", "._SIdev"):
        shutil.copy(folder / "SIdev-00001-P10003.flac", folder / f"{name}.flac")
    (copy / MARKS / "dev-sla-P1.tsv").write_text("\ufeffSIdev-00001\t4,5\r\n\r\n")
    for path in (copy / MARKS).glob("eval-*"):
        path.unlink()
    corpus = layouts.with_marks(copy.parent)
    first, *_, last = corpus.split("dev")
    assert (first.speaker, first.mark, first.overall_mark, first.attempt.part) == (
        "SIdev-00001",
        4.5,
        4.5,
        1,
    )
    assert [(a.audio.stem[-6:], a.question) for a in first.attempt.answers] == [
        ("P10002", None),
        ("P10003", "Where is your home?"),
    ]
    assert last.attempt.answers[0].question == "Talk about towns. - shops"
    assert [one.mark for one in corpus.split("test")] == [None] * 6


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (f"{MARKS}/dev-sla-P5.tsv", "\t5", "\thigh", r"dev-sla-P5.tsv, line 2: expected a score"),
        (f"{MARKS}/dev-sla-P5.tsv", "\t5", "\tnan", "line 2: expected a score"),
        (f"{MARKS}/eval-sla-P1.tsv", "00002", "00001", "line 3: expected a new speaker"),
        (f"{MARKS}/train-sla-P1.tsv", "00003", "00009", "line 4: .* no recording of part 1"),
        (
            f"{NOTES}/dev-notrans-quesonly.json",
            "files",
            "file",
            "quesonly.json: expected an object",
        ),
        (f"{NOTES}/dev-trans-ref.json", '"Transcript"', "Transcript", "ref.json, line 6: expected"),
    ],
)
def test_a_fault_in_any_split_is_named_before_a_model_loads(
    copy, monkeypatch, file, old, new, message
):
    edit(copy / file, old, new)
    monkeypatch.setattr(trainer, "CorpusTranscriber", None)
    with pytest.raises(CorpusError, match=message):
        trainer.train(load_recipe("paper").casa, 0, copy, None)


def first_question(copy, *entries):
    """Of the dev split, when the file that held it has these entries."""
    named = [{"File-id": "SIdev-00000-P10003"} | entry for entry in entries]
    (copy / NOTES / "dev-trans-ref.json").write_text(json.dumps({"files": named}))
    dev = layouts.with_marks(copy).split("dev")
    question = dev[0].attempt.answers[0].question
    assert evaluation.blank_questions(dev) == ({} if question else {"blank_questions": 1})
    return question


@pytest.mark.parametrize(
    "entries",
    [
        [{"Question": '{"text": "Your\nhome?"}'}],
        [{"Question": "Your\\nhome?"}],
        [{"Question": {"text": "Your home?"}}],
        [{"Question": json.dumps(json.dumps({"text": "Your home?"}))}],
        [{"Question": "Your home?"}, {"Question": None}],
        [{"Question": "Your home?", "File-id": "dev/a/SIdev-00000-P10003.flac "}],
    ],
)
def test_a_question_is_read_however_it_is_written(copy, caplog, entries):
    assert (first_question(copy, *entries), caplog.text) == ("Your home?", "")


@pytest.mark.parametrize(
    ("entry", "why"),
    [
        ({"Question": None}, "is null or missing"),
        ({}, "is null or missing"),
        ({"Question": '{"text": "Your ho'}, "is damaged JSON"),
        ({"Question": '{"test": "Your home?"}'}, "has no `text`"),
        ({"Question": " "}, "has no words"),
        ({"Question": "Why? " * 1000}, "is over 3,000 characters"),
        ({"File-id": None}, "names them"),
    ],
)
def test_a_question_that_cannot_be_read_is_named_and_stops_nothing(copy, caplog, entry, why):
    assert first_question(copy, entry) is None
    assert "1 of 4 dev recordings get a blank question" in caplog.messages[-1]
    assert caplog.messages[-1].endswith(f"{why}: SIdev-00000-P10003")


def test_two_questions_for_one_recording_are_told(copy, caplog):
    assert first_question(copy, {"Question": "This?"}, {"Question": "That?"}) == "That?"
    assert "different questions, and get the last: SIdev-00000-P10003" in caplog.text


def test_what_has_no_mark_is_named(copy, caplog):
    edit(copy / MARKS / "dev-sla-P1.tsv", "\t2", "\t")
    edit(copy / MARKS / "dev-sla-overall.tsv", "SIdev-00001\t4.5\n", "")
    shutil.rmtree(copy / "data/flac/eval")
    assert len(layouts.with_marks(copy).split("dev")) == 3
    assert "1 of 4 dev attempts have no mark, and are left out: SIdev-00000-P1" in caplog.text
    assert "1 of 2 dev speakers have no overall mark: SIdev-00001" in caplog.text
    assert "no folder in data/flac, and are left out: eval" in caplog.text


def test_a_recording_in_two_folders_is_not_two_answers(copy):
    shutil.copy(copy / "data/flac/dev/a/SIdev-00000-P10003.flac", copy / "data/flac/dev")
    with pytest.raises(CorpusError, match=r"P10003\.flac: this recording is also in"):
        layouts.with_marks(copy)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"split": "train"', '"split": "Train"', "split"),
        ('"sst_level": 3', '"sst_level": null', "a learner needs an sst_level"),
        ('"answer"', '"anwser"', "answer"),
    ],
)
def test_a_bad_interview_is_named(data, tmp_path, old, new, message):
    text = gzip.decompress((data / jle.INTERVIEWS).read_bytes()).decode().replace(old, new, 1)
    (tmp_path / jle.INTERVIEWS).write_bytes(gzip.compress(text.encode("utf-8-sig")))
    with pytest.raises(CorpusError, match=f"line 1: not a JLE record: .*{message}"):
        jle.read(tmp_path, "train")


def test_an_empty_export_is_not_an_empty_split(tmp_path):
    (tmp_path / jle.CORRECTIONS).write_bytes(gzip.compress(b""))
    with pytest.raises(CorpusError, match="expected JLE records, found none"):
        jle.corrections(tmp_path, "train")


def test_an_interview_without_a_question_is_named(data, tmp_path, caplog):
    text = gzip.decompress((data / jle.INTERVIEWS).read_bytes())
    text = text.replace(b'"Is your dog small?"', b"null", 1)
    (tmp_path / jle.INTERVIEWS).write_bytes(gzip.compress(text))
    assert jle.read(tmp_path, "train")[0].turns[0].question == ""
    assert "1 of 16 train interviews have turns with no `question`" in caplog.text


def test_speechoceans_tables_are_not_misread(data, tmp_path, caplog):
    own = shutil.copytree(data / "speechocean762", tmp_path / "ocean")
    for path in (*(own / "test").iterdir(), own / "scores.json"):
        path.write_text(path.read_text(), "utf-8-sig", newline="\r\n")
    assert [s.words for s in speechocean.read(own, "test")] == [
        s.words for s in speechocean.read(data, "test")
    ]
    edit(own / "test/spk2age", "test2 9", "test2 unknown\nTotal 7")
    edit(own / "test/spk2gender", "test1 m", "test1 ?")
    groups = speechocean.groups(own, "test")
    assert (groups["children"], groups["men"]) == ({"test0"}, {"test3"})
    assert [message.split()[-1] for message in caplog.messages] == ["test2", "test1"]
    edit(own / "scores.json", '"WE", "accuracy": 9', '"WE", "accuracy": null')
    with pytest.raises(CorpusError, match=r"00 needs all its scores: words\.0\.accuracy"):
        speechocean.read(own, "test")


def test_no_corpus_has_a_speaker_in_two_splits(copy, data, tmp_path):
    shutil.copy(copy / "data/flac/train/a/SItrain-00000-P10003.flac", copy / "data/flac/dev")
    edit(copy / MARKS / "dev-sla-P1.tsv", "SIdev-00000", "SItrain-00000")
    with pytest.raises(CorpusError, match="SItrain-00000 is in both train and dev"):
        layouts.with_marks(copy)
    own = shutil.copytree(data, tmp_path / "both")
    edit(own / "speechocean762/test/utt2spk", "test1", "train1")
    with pytest.raises(CorpusError, match="train1 is in both"):
        speechocean.read(own, "train")
    path = own / jle.INTERVIEWS
    path.write_bytes(gzip.compress(gzip.decompress(path.read_bytes()).replace(b"dev1", b"train1")))
    with pytest.raises(CorpusError, match="line 18: train1 is also in train"):
        jle.read(own, "test")


def test_speechocean_as_officially_released(data, tmp_path):
    own = shutil.copytree(data / "speechocean762", tmp_path / "official")
    (own / "resource").mkdir()
    scores = (own / "scores.json").rename(own / "resource/scores.json")
    assert [s.total for s in speechocean.read(own, "test")] == [9] * 4 + [4] * 4
    scores.write_text(
        scores.read_text().replace('"11": {"accuracy": 9', '\n"11": {"accuracy": null')
    )
    with pytest.raises(CorpusError, match=r"scores\.json, line 2: 11 needs"):
        speechocean.read(own, "test")


@pytest.fixture
def manifest(tmp_path):
    def manifest(text):
        for n in range(12):
            (tmp_path / f"{n}.wav").touch()
        (tmp_path / "Marks.CSV").write_text(text)
        return layouts.with_marks(tmp_path)

    return manifest


def test_a_manifest_as_a_spreadsheet_saves_it_is_split_by_speaker(manifest):
    rows = "".join(
        f"a{n};{n}.wav;{'Ss'[n % 2]}{n // 2};{('3,5', 'b1+')[n % 2]}\n" for n in range(10)
    )
    corpus = manifest(f"Spring marks\n\nID;Audio;Speaker;Score\n{rows};;;\na9;10.wav;;\n")
    every = [one for own in corpus.splits.values() for one in own]
    assert [len(corpus.split(name)) for name in ("train", "dev", "test")] == [6, 2, 2]
    assert ({one.mark for one in every}, sum(len(one.attempt.answers) for one in every)) == (
        {3.5},
        11,
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("b,2.wav,y,85,dev", "line 3: expected a score from 1.0 to 5.5"),
        ("b,2.wav,,3,dev", "line 3: expected a `speaker`"),
        ("b,gone.wav,y,3,dev", "line 3: expected a recording"),
        ("a,2.wav,x,4,train", "line 3: .* differ in `score`"),
        ("b,2.wav,X,3,dev", "line 3: x is in both train and dev"),
        ("b,1.wav,y,3,dev", "line 3: .*1.wav is in both"),
        ("b,2.wav,y,3,", "line 3: expected a split"),
    ],
)
def test_a_bad_manifest_is_named_by_its_line(manifest, rows, message):
    with pytest.raises(OracyError, match=message):
        manifest(f"id,audio,speaker,score,split\na,1.wav,x,3,train\n{rows}")


def test_a_manifests_blank_questions_are_named(manifest, caplog):
    corpus = manifest("audio,speaker,score,question\n1.wav,x,3,Why?\n2.wav,y,3,")
    assert sum(map(len, corpus.splits.values())) == 2
    assert caplog.messages[0].endswith(
        "1 of 2 recordings get a blank question, as their row has none: line 3"
    )


def test_a_manifest_may_name_a_task(manifest, caplog):
    import app  # noqa: F401 - it gives training the tasks

    corpus = manifest("audio,speaker,score,task\n1.wav,x,3,bread")
    (attempt,) = (one.attempt for own in corpus.splits.values() for one in own)
    assert (attempt.part, "1: flour" in attempt.answers[0].question) == (4, True)
    assert (attempt.samples, attempt.phrases, caplog.messages) == ((), (), [])


def test_marks_in_utf_16_or_in_two_files_are_not_passed_over(data, tmp_path):
    shutil.copytree(data, tmp_path, dirs_exist_ok=True)
    (tmp_path / "spring.csv").write_text("audio,speaker,score", "utf-16")
    assert not layouts.is_one_sided(tmp_path)
    (tmp_path / "summer.csv").write_text("audio,speaker,score")
    with pytest.raises(CorpusError, match=r"spring\.csv and summer\.csv have marks"):
        layouts.is_one_sided(tmp_path)


def test_beside_the_starters_corpora_a_stray_table_is_passed_over_and_marks_are_not(
    data, manifest, tmp_path
):
    shutil.copytree(data, tmp_path, dirs_exist_ok=True)
    (tmp_path / "results.csv").write_text("a,b")
    assert trainer.corpus_for(load_recipe("starter").casa, tmp_path) is None
    manifest("audio,speaker,score\n1.wav,x,3")
    assert trainer.corpus_for(load_recipe("starter").casa, tmp_path).name == "Marks.CSV"
