import re
from pathlib import Path

import numpy as np
import pytest

from engine.attempt import Answer, Attempt
from engine.casa.estimator import weighted_mean
from engine.research import inside as module
from engine.research.inside import Inside, NoLevelError
from tests.speech import QUESTION, RICH, SIMPLE, say, silence, write

FLUENT = " ".join(RICH.split()[:12])


def looked(assessor, path, samples):
    return Inside(
        Attempt(answers=[Answer(audio=write(path, samples), question=QUESTION)]), assessor
    )


@pytest.fixture(scope="module")
def inside(assessor, tmp_path_factory):
    """Fluent, and then halting."""
    halting = say("I like. The city. It is big.", pause=1.2, pace=0.7)
    samples = np.concatenate([say(FLUENT), silence(0.3), halting])
    return looked(assessor, tmp_path_factory.mktemp("inside") / "a.wav", samples)


def test_the_waterfall_adds_up_and_the_halting_stretch_is_the_one_that_cost(inside):
    *steps, score = inside.waterfall().column("value")
    assert sum(steps) == pytest.approx(score) == inside.result.score
    first, *rest = inside.stretches().column("effect")
    assert first > 0.05 > -0.05 > min(rest)


def test_a_words_effect_is_what_leaving_it_out_does(inside):
    words, effects = (inside.words().column(name) for name in ("words", "effect"))
    place = int(np.abs(effects).argmax())
    without = inside.what_if(transcripts=[" ".join(words[:place] + words[place + 1 :])])
    assert abs(effects[place]) > 0.03
    assert inside.result.score - without.score == pytest.approx(effects[place], abs=0.015)
    assert inside.prompts()[0].startswith("A learner speaks English: honestly i'd say it depends")


def test_what_if(inside, assessor, tmp_path):
    result, baseline = inside.result, inside.result.contribution.baseline
    assert (inside.what_if().score, inside.what_if().on_topic) == (result.score, result.on_topic)
    for muted, kept in (("content", "delivery"), ("delivery", "content")):
        alone = inside.what_if(mute=muted)
        assert getattr(alone, muted) is None
        sides = {muted: baseline, kept: getattr(result, kept)}
        expected = weighted_mean(assessor.bundle.casa.mean, **sides)
        assert alone.score == pytest.approx(expected, abs=0.015)
    other = looked(assessor, tmp_path / "b.wav", say(SIMPLE))
    paired = inside.what_if(content_of=other)
    assert (paired.delivery, paired.content) == (result.delivery, other.result.content)
    assert other.what_if(questions=["How do you bake a cake?"]).on_topic is False
    with pytest.raises(NoLevelError, match="15 words"):
        inside.what_if(transcripts=["Yes."])


def test_the_python_in_the_docs_runs(assessor, inside, monkeypatch, capsys):
    docs = (Path(__file__).parents[3] / "docs/research.md").read_text("utf-8")
    code = re.search(r"```python\n(.*?)```", docs, re.S)[1]
    monkeypatch.setattr(module, "Assessor", lambda: assessor)
    code = code.replace("answer.wav", str(inside.attempt.answers[0].audio))
    exec(code.replace("City or countryside?", QUESTION))
    printed = capsys.readouterr().out
    assert len([line for line in code.splitlines() if line]) == 5
    assert re.search(rf"score +{inside.result.score}\n", printed)
    assert re.search(r"depends +P +Excellent +(Good|Excellent)", printed)
