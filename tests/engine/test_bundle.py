import json
import shutil

import pytest
from safetensors.torch import load_file, save_file

from engine import scale
from engine.bundle import STARTER, Bundle, BundleError
from engine.phones.scorer import PhoneScorer


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(STARTER, tmp_path / "bundle")


def test_the_starter_keeps_to_its_size():
    assert (STARTER / "phones.safetensors").stat().st_size <= 12e6
    assert (STARTER / "casa.safetensors").stat().st_size <= 6e6


def test_a_folder_that_is_no_bundle(tmp_path):
    with pytest.raises(BundleError, match="not a bundle"):
        Bundle.open(tmp_path)


def test_a_head_from_another_front_end_is_refused(copy):
    manifest = json.loads((copy / "manifest.json").read_text())
    manifest["phones"]["front_end"] = 0
    (copy / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(BundleError, match="oracy train phones"):
        PhoneScorer.load(Bundle.open(copy))


def test_no_layer_is_left_untrained(copy):
    tensors = load_file(STARTER / "phones.safetensors")
    del tensors["raters.0.measures.weight"]
    save_file(tensors, copy / "phones.safetensors")
    assert Bundle.open(copy).fingerprint() != Bundle.open().fingerprint()
    with pytest.raises(BundleError, match=r"raters\.0\.measures"):
        PhoneScorer.load(Bundle.open(copy))


@pytest.mark.parametrize(
    ("score", "level"),
    [
        (1.0, "A1"),
        (1.74, "A1"),
        (1.75, "A2"),
        (3.4, "B1+"),
        (4.24, "B2"),
        (4.25, "B2+ or above"),
        (5.5, "B2+ or above"),
    ],
)
def test_the_starters_levels(score, level):
    assert scale.level(score, Bundle.open().casa.ceiling) == level


def test_labels_start_at_their_lowest_score():
    scores = (1.49, 1.5, 3.5, 6.49, 6.5, 9.0)
    expected = ["Worst", "Bad", "Average", "Average", "Good", "Excellent"]
    assert [scale.label(score, scale.WORD_STEPS) for score in scores] == expected
