"""Whole results for real learners' recordings. `tests/pins.py` says how to write them again."""

import json

import numpy as np
import pytest
import soundfile

from engine.attempt import Answer, Attempt
from tests import pins
from tests.speech import QUESTION, write

# Utterances of speechocean762's training speakers. Good is an accuracy of 9 or 10, poor 5 or less.
WITH_TEXT = {
    "child-good-1": "014350020",
    "child-good-2": "052180090",
    "child-fair-1": "000560030",
    "child-fair-2": "014190081",
    "child-poor": "000480136",
    "adult-good-1": "013620162",
    "adult-good-2": "022420106",
    "adult-fair-1": "009600062",
    "adult-fair-2": "096130021",
    "adult-poor-1": "096130019",
    "adult-poor-2": "096390003",
}
WITHOUT_TEXT = {
    "child-good": "000010053",
    "child-fair": "000010113",
    "adult-good": "000360013",
    "adult-poor": "004820370",
}
FLUENT_SPEAKER, FAIR_SPEAKER = "1362", "0960"
WITH_FEEDBACK = ("read-child-fair-1", "read-adult-poor-2", "several-answers")


def attempts(corpora, folder):
    root = corpora / "speechocean762"
    paths, speakers = (
        dict(line.split() for line in (root / "train" / name).read_text().splitlines())
        for name in ("wav.scp", "utt2spk")
    )
    scores = json.loads((root / "scores.json").read_bytes())

    def samples(utterance):
        return soundfile.read(root / paths[utterance], dtype="float32")[0]

    def joined(speaker, start, stop, **answer):
        own = sorted(utterance for utterance in paths if speakers[utterance] == speaker)
        audio = np.concatenate([samples(utterance) for utterance in own[start:stop]])
        return Answer(audio=write(folder / f"{speaker}-{start}.wav", audio), **answer)

    def reading(utterance, text_of):
        answer = Answer(audio=root / paths[utterance], text=scores[text_of]["text"].lower())
        return Attempt(part=2, answers=[answer])

    several = [joined(FAIR_SPEAKER, n, n + 1, question=QUESTION) for n in range(3)]
    before_speech = np.tile(samples(WITH_TEXT["adult-good-2"])[:3200], 10)
    return {
        **{f"read-{name}": reading(one, one) for name, one in WITH_TEXT.items()},
        **{
            f"free-{name}": Attempt(answers=[Answer(audio=root / paths[one])])
            for name, one in WITHOUT_TEXT.items()
        },
        "another-text": reading(WITH_TEXT["adult-good-1"], WITH_TEXT["adult-fair-2"]),
        "long-talk": Attempt(answers=[joined(FLUENT_SPEAKER, 0, 9, question=QUESTION)]),
        "several-answers": Attempt(part=1, answers=several, unanswered=1),
        "room-noise": Attempt(answers=[Answer(audio=write(folder / "room.wav", before_speech))]),
    }


def results(assessor, corpora, folder):
    return {
        name: assessor.assess(attempt, scores_only=name not in WITH_FEEDBACK)
        for name, attempt in attempts(corpora, folder).items()
    }


@pytest.mark.corpus
def test_real_recordings_get_the_results_that_they_did(assessor, corpora, tmp_path):
    paths = (corpora / "speechocean762/train/wav.scp").read_text()
    if ".wav" in paths.lower():
        pytest.skip("the pins are for the Opus copy of speechocean762")
    found = results(assessor, corpora, tmp_path)
    assert found["long-talk"].answers[0].duration > 30
    assert found["several-answers"].level
    assert found["room-noise"].status == "refused"
    pins.check("recordings", found)
