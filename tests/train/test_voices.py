import numpy as np
import pytest
import torch

from engine.audio.pitch import pitch
from engine.bundle import Bundle
from tests.speech import SENTENCE, say
from train import augment, running
from train.recipe import load_recipe
from train.voices.evaluation import evaluate
from train.voices.trainer import discriminants


def test_the_direction_found_is_the_voices_and_not_the_louder_noises():
    random = torch.Generator().manual_seed(0)
    voices, noise = torch.arange(400) % 2, 5 * torch.randn(400, 1, generator=random)
    rows = noise + 0.1 * torch.randn(400, 2, generator=random)
    rows[:, 0] += voices  # only the difference of the two inputs shows it
    mean, basis = discriminants(rows, voices, 1, 1e-6)
    along = ((rows - mean) @ basis)[:, 0]
    assert (along[::2].mean() - along[1::2].mean()).abs() == pytest.approx(1 / 0.1414, rel=0.1)
    assert along[::2].std() == pytest.approx(1, rel=0.1)


def test_a_repitched_sentence_is_higher_and_a_whispered_one_has_no_pitch():
    plain = say(SENTENCE)
    higher, whisper = (
        augment.repitched(plain, 1.2),
        augment.whispered(plain, np.random.default_rng(0)),
    )
    assert np.nanmedian(pitch(higher)) / np.nanmedian(pitch(plain)) == pytest.approx(1.2, abs=0.04)
    assert np.isfinite(pitch(whisper)).mean() < 0.05


def test_training_writes_a_head_whose_threshold_gives_the_recipes_false_alarms(
    data, tmp_path, monkeypatch
):
    monkeypatch.setattr("train.voices.evaluation.FOLDS", 2)
    for name in ("MIN_ANSWER", "MIN_VOICE", "MIN_TURN", "BLOCK"):  # the corpus's answers are 3 s
        monkeypatch.setattr(f"engine.voices.speakers.{name}", 0.3)
    recipe = load_recipe(
        "starter", ["voices.model.width=2", "voices.model.layers=[4]", "voices.false_alarms=0.5"]
    )
    report = running.run("voices", recipe, data, Bundle.open(), tmp_path / "mine")
    bundle = Bundle.open(tmp_path / "mine")
    assert (report["dev"]["lone_answers"], report["dev"]["accused"]) == (4, 0.5)
    assert evaluate(bundle, data, "dev") == report["dev"]
    assert "## voices" in (bundle.folder / "MODEL_CARD.md").read_text()
