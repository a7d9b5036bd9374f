import numpy as np
import pytest

from engine.answer.given_transcript import OTHER_WORDS, TOO_MANY_WORDS
from engine.attempt import Answer, Attempt
from engine.audio.samples import read_audio
from tests.speech import RICH, SENTENCE, say, silence, write
from train import augment
from train.corpora import speechocean

SAID = "I like the city because my friends live there. We often go to the park and play football."
OTHER = "On balance, I would rather settle in a quiet town, so long as it had a good school."


@pytest.mark.parametrize("field", ["transcript", "meant"])
def test_a_long_transcript_of_a_few_seconds_gets_no_level(assess, field):
    result = assess(say(SENTENCE), scores_only=False, **{field: RICH})
    assert (result.status, result.message) == ("scored", TOO_MANY_WORDS)
    assert (result.level, result.score, result.content, result.feedback) == (None,) * 4
    (answer,) = result.answers
    assert (answer.transcript, answer.accuracy, answer.corrections) == (RICH, None, None)
    assert {(word.score, word.start) for word in answer.words} == {(None, None)}


def test_silence_makes_no_room_for_more_words(assess):
    result = assess(np.concatenate([say(SENTENCE), silence(90)]), transcript=f"{SENTENCE} {SAID}")
    assert (result.level, result.message) == (None, TOO_MANY_WORDS)


def test_other_words_of_the_same_length_get_no_level(assess):
    result = assess(say(SAID), transcript=OTHER)
    assert (result.level, result.message) == (None, OTHER_WORDS)


def test_a_true_transcript_of_only_a_part_is_judged(assess):
    result = assess(np.concatenate([say(SAID), say(RICH)]), transcript=SAID)
    assert (bool(result.level), result.message) == (True, None)


def test_very_fast_speech_with_some_words_put_right_keeps_its_level(assess):
    corrected = SAID.replace("city", "cities").replace("football", "basketball")
    result = assess(augment.faster(say(SAID), 1.7, keep_pitch=True), transcript=corrected)
    assert (bool(result.level), result.message) == (True, None)


def test_the_other_answers_alone_give_the_level(assessor, tmp_path):
    true = Answer(audio=write(tmp_path / "a.wav", say(SAID)))
    false = Answer(audio=write(tmp_path / "b.wav", say(SENTENCE)), transcript=RICH)
    both, one = (assessor.score(Attempt(answers=a)).assessment for a in ((true, false), (true,)))
    assert (both.score, both.answers[1].message) == (one.score, TOO_MANY_WORDS)


@pytest.mark.corpus
def test_the_least_clear_learners_true_transcripts_are_judged(assess, corpora):
    spoken = [s for s in speechocean.read(corpora, "test") if s.total]  # 0 is a silent recording
    worst = sorted(spoken, key=lambda sentence: sentence.accuracy)[:4]
    samples = np.concatenate([read_audio(sentence.audio) for sentence in worst])
    assert assess(samples, transcript=" ".join(s.text for s in worst)).answers[0].is_judged
