import shutil

import pytest

from engine.errors import OracyError
from train import recipe
from train.recipe import load_recipe

OWN = '# café\nbase = "smoke"\n[casa]\ntolerance = 0.25\n'


def test_a_recipe_from_notepad_is_read_alike_or_its_encoding_is_named(tmp_path):
    (path := tmp_path / "own.toml").write_text(OWN, "utf-8-sig", newline="\r\n")
    assert load_recipe(str(path)) == load_recipe("smoke", ["casa.tolerance=0.25"])
    for encoding in ("utf-16", "cp1252"):
        path.write_text(OWN, encoding)
        with pytest.raises(OracyError, match=r"own\.toml, line 1: this is not UTF-8"):
            load_recipe(str(path))


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        (OWN.replace("tolerance", "tolerence"), [], "own.toml: casa.tolerence: Extra key"),
        ('[casa]\nbase = "smoke"', [], "own.toml: casa.base: Extra key"),
        (OWN, ["casa.limt=4"], "^--set casa.limt=4: casa.limt: Extra key"),
    ],
)
def test_a_wrong_key_is_blamed_on_its_source(tmp_path, text, overrides, message):
    (path := tmp_path / "own.toml").write_text(text, "utf-8")
    with pytest.raises(OracyError, match=message):
        load_recipe(str(path), overrides)


def test_a_recipe_cannot_be_its_own_base(tmp_path, monkeypatch):
    monkeypatch.setattr(recipe, "RECIPES", shutil.copytree(recipe.RECIPES, tmp_path / "recipes"))
    (recipe.RECIPES / "paper.toml").write_text('base = "smoke"')
    with pytest.raises(OracyError, match=r"paper\.toml: `base` leads back"):
        load_recipe("smoke")


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("[mine]\ntolerence = 0", "utf-8-sig", r", \[mine\]: casa.tolerence: Extra key"),
        ("[mine]\ntolerance = 0", "utf-16", ", line 1: this is not UTF-8"),
        ("tolerance = 0\n[mine]", "utf-8", ": tolerance: Expected a table"),
        ("[mine]", "utf-8", r": \[mine\] changes no setting"),
        ("[baseline]\ntolerance = 0", "utf-8", r": rename \[baseline\]"),
    ],
)
def test_a_mistake_in_the_ablations_is_named(tmp_path, monkeypatch, text, encoding, message):
    monkeypatch.setattr(recipe, "ABLATIONS", tmp_path / "ablations.toml")
    recipe.ABLATIONS.write_text(text, encoding)
    with pytest.raises(OracyError, match=f"ablations.toml{message}"):
        load_recipe("paper", ablated=["mine"])
