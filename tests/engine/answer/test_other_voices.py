"""A learner's answer with somebody else's sentence in the middle, through the whole engine."""

import shutil
import subprocess

import numpy as np
import pytest

from engine.attempt import Answer, Attempt
from engine.audio.samples import SAMPLE_RATE, read_audio
from engine.phones.lexicon import look_up
from engine.text.readings import spoken_words
from engine.tts.voice import Voice
from tests.speech import SENTENCE, say, silence, write
from train import augment

pytestmark = pytest.mark.usefixtures("whisper_once")
# Model-written.
FIRST = "I like my small town because the people are very friendly."
TEACHER = "Larger cities undoubtedly offer considerable professional opportunities."
LAST = "My brother live near the station, and he is happy there."
WHOLE = f"{FIRST} {TEACHER} {LAST}"


def around(middle, path):
    return write(path, np.concatenate([say(FIRST), middle, silence(0.4), say(LAST)]))


def texts(words, other_voice):
    return " ".join(word.text for word in words if word.other_voice == other_voice)


@pytest.fixture(scope="module")
def helped(tmp_path_factory):
    teacher = Voice("en_US-john-medium").say(look_up(TEACHER, None))
    return around(teacher, tmp_path_factory.mktemp("voices") / "helped.wav")


def test_another_voice_is_shown_and_counts_for_nothing(assessor, helped):
    analysis = assessor.analyse(Attempt(answers=(Answer(audio=helped),)))
    (answer,), ((clip,), _) = analysis.result.answers, analysis.own_words.audio()
    (stretch,) = answer.left_out
    assert analysis.result.warnings == (stretch.reason,) == ("other_voice",)
    assert stretch.start == pytest.approx(len(say(FIRST)) / SAMPLE_RATE, abs=0.3)
    assert [word.text for word in answer.words] == answer.transcript.split()
    assert texts(answer.words, True) == TEACHER
    assert {(w.score, w.phones) for w in answer.words if w.other_voice} == {(None, ())}
    assert " ".join(analysis.own_words.turns[0].words) == answer.learner_transcript
    assert "cities" not in answer.learner_transcript
    times = np.concatenate([window.frames for window in clip.windows])[clip.kept] / 50
    assert not ((stretch.start < times) & (times < stretch.end - 0.02)).any()


def test_a_teacher_can_overrule_who_the_learner_is(assess, helped):
    swapped = assess(helped, learner_voice="other").answers[0]
    assert (texts(swapped.words, False), len(swapped.left_out)) == (TEACHER, 2)
    both = assess(helped, learner_voice="all")
    assert (both.warnings, texts(both.answers[0].words, True)) == ((), "")


@pytest.mark.parametrize("field", ["transcript", "meant", "text"])
def test_typed_words_that_another_voice_said_are_not_the_learners(assess, helped, field):
    (answer,) = assess(helped, **{field: WHOLE}).answers
    assert [word.text for word in answer.words] == WHOLE.split()
    assert texts(answer.words, True) == TEACHER
    assert all(word.start is not None for word in answer.words)


def test_a_correction_keeps_its_place_after_another_voice(assess, helped):
    mistaken = WHOLE.replace("are very", "is very").replace("he is happy", "he are happy")
    (answer,) = assess(helped, scores_only=False, transcript=mistaken).answers
    assert answer.corrections[-1].word >= len(f"{FIRST} {TEACHER}".split())
    for one in answer.corrections:
        assert " ".join(mistaken.split()[one.word :]).startswith(one.said)


def test_a_learner_who_whispers_is_not_accused(assess, tmp_path):
    whisper = augment.whispered(say(TEACHER), np.random.default_rng(0))
    assert assess(around(whisper, tmp_path / "a.wav")).warnings == ()


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="the Piper voice speaks only English")
def test_a_foreign_sentence_is_left_out_and_not_translated(assess, tmp_path):
    text = "La contaminación de las grandes ciudades perjudica gravemente la salud."
    subprocess.run(["espeak-ng", "-v", "es", "-w", tmp_path / "es.wav", text], check=True)
    result = assess(np.concatenate([say(SENTENCE), read_audio(tmp_path / "es.wav"), say(FIRST)]))
    (answer,) = result.answers
    (stretch,) = answer.left_out
    assert result.warnings == (stretch.reason,) == ("other_language",)
    assert stretch.end - stretch.start > 3
    assert spoken_words(answer.transcript) == spoken_words(f"{SENTENCE} {FIRST}")
