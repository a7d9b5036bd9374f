"""`oracy train` and `oracy evaluate`, on small made corpora in the real ones' layouts."""

import gzip
import json
import re
from itertools import islice

import pytest
from typer.testing import CliRunner

from app import cli
from engine.bundle import STARTER, Bundle
from engine.errors import OracyError
from engine.phones.lexicon import dictionary
from tests.speech import RICH, SIMPLE, say, write
from train.recipe import RECIPES

TEXTS = ("we like green tea", "the dog runs home")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Two of the four speakers are slow and are rated low."""
    root = tmp_path_factory.mktemp("corpora")
    ocean, scores = root / "speechocean762", {}
    (ocean / "WAVE").mkdir(parents=True)
    for speaker in range(4):
        rating = 4 if speaker > 1 else 9
        for number, text in enumerate(TEXTS):
            name = f"{speaker}{number}"
            write(
                ocean / f"WAVE/{name}.WAV",
                say(text, pace=0.6 if speaker > 1 else 1.1),
                format="wav",
            )
            words = [
                {
                    "text": w.upper(),
                    "accuracy": rating,
                    "stress": 10,
                    "phones": " ".join(p),
                    "phones-accuracy": [rating / 5] * len(p),
                }
                for w in text.split()
                for p in dictionary()[w][:1]
            ]
            scores[name] = dict.fromkeys(("accuracy", "fluency", "prosodic", "total"), rating) | {
                "words": words
            }
    (ocean / "scores.json").write_text(json.dumps(scores))
    for split in ("train", "test"):
        (ocean / split).mkdir()
        (ocean / split / "wav.scp").write_text("".join(f"{n}\tWAVE/{n}.WAV\n" for n in scores))
        (ocean / split / "utt2spk").write_text("".join(f"{n} {n[0]}\n" for n in scores))
        (ocean / split / "spk2age").write_text("0 9\n1 30\n2 9\n3 30\n")
        (ocean / split / "spk2gender").write_text("0 f\n1 m\n2 f\n3 m\n")
    simple = (
        f"{SIMPLE} Bus is fast. Train is new. I have dog. Dog is small. We go park. Sunday is fun."
    )
    rows = [
        {
            "id": f"{split}{n}",
            "split": split,
            "native": False,
            "sst_level": level,
            "sections": [{"turns": [{"answer": text}]}],
        }
        for split in ("train", "dev", "test")
        for n, (level, text) in enumerate([(3, simple), (9, RICH)] * 8)
    ]
    (root / "interviews.jsonl.gz").write_bytes(
        gzip.compress("\n".join(map(json.dumps, rows)).encode())
    )
    return root


@pytest.fixture
def recipe(tmp_path, tiny_llm, monkeypatch):
    few = dict(islice(dictionary().items(), 0, None, 400))
    monkeypatch.setattr("train.phones.recognition.dictionary", lambda: few)
    text = (RECIPES / "starter.toml").read_text()
    changes = {
        "voices": "{ en_US-ljspeech-medium = 1 }",
        "drills": "{ en_US-ljspeech-medium = 1 }",
        "noises": 1,
        "layers": [6],
        "components": 64,
        "raters": 2,
        "skip_cost": 100,
        "dev_share": 0.34,
        "llm": json.dumps(tiny_llm),
        "llm_layers": [2],
        "recogniser": "{ epochs = 30, batch = 4, learning_rate = 3e-3 }",
        "rater": "{ epochs = 60, batch = 8, learning_rate = 2e-3 }",
        "text": "{ epochs = 20, batch = 4, learning_rate = 3e-3 }",
    }
    for key, value in changes.items():
        text = re.sub(f"(?m)^{key} = .*", lambda _, line=f"{key} = {value}": line, text)
    (tmp_path / "small.toml").write_text(text)
    return tmp_path / "small.toml"


def oracy(*arguments):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(
    ("head", "other", "figure"),
    [("phones", "casa", "phone_pcc"), ("casa", "phones", "section_pcc")],
)
def test_training_writes_a_whole_bundle_that_has_learned(
    data, recipe, tmp_path, head, other, figure
):
    out = tmp_path / "runs/mine"
    oracy("train", head, "--recipe", recipe, "--data", data, "--out", out)
    bundle = Bundle.open(out)
    assert bundle.weights(other).read_bytes() == Bundle.open().weights(other).read_bytes()
    assert bundle.weights(head).read_bytes() != Bundle.open().weights(head).read_bytes()
    assert "speechocean762" in (out / "MODEL_CARD.md").read_text()
    figures = json.loads(oracy("evaluate", head, "--data", data, "--bundle", out, "--json"))
    assert figures["bundle"] == "mine"
    assert figures[figure] > 0.7


def test_wrong_calls_fail_before_any_training(data, tmp_path):
    for recipe, corpus, out, message in [
        ("nope", data, tmp_path / "a", "one of starter"),
        ("starter", tmp_path, tmp_path / "b", "expected speechocean762"),
        ("starter", data, STARTER, "already in use"),
    ]:
        with pytest.raises(OracyError, match=message):
            oracy("train", "phones", "--recipe", recipe, "--data", corpus, "--out", out)
