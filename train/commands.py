"""`oracy train` and `oracy evaluate`. Models are imported late, to keep `--help` quick."""

import json
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer


class HeadName(StrEnum):
    CASA = "casa"
    PHONES = "phones"
    SPEECHLLM = "speechllm"
    GRAMMAR = "grammar"
    RELEVANCE = "relevance"


class Split(StrEnum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


Data = Annotated[
    Path, typer.Option(exists=True, file_okay=False, help="A corpus, or a folder of corpora.")
]


def train(
    head: HeadName,
    recipe: Annotated[str, typer.Option(help="A recipe's name, or a TOML file.")],
    data: Data,
    out: Annotated[Path, typer.Option(help="A new folder, which becomes a whole bundle.")],
    bundle: Annotated[
        Path | None, typer.Option(help="Gives the other heads.", show_default="the starter")
    ] = None,
) -> None:
    """Train one head. A stopped run resumes from its cached features."""
    from engine.bundle import Bundle
    from train.bundles import check_destination, write_bundle
    from train.recipe import RecipeError, load_recipe

    settings, base = load_recipe(recipe), Bundle.open(bundle)
    if (own := getattr(settings, head)) is None:
        raise RecipeError(f"The recipe {recipe} has no [{head}] table")
    check_destination(out)
    trainer = import_module(f"train.{head}.trainer")
    trained, network = trainer.train(own, settings.seed, data, base)
    write_bundle(base, head.value, trained, network, out)
    typer.echo(f"Wrote {out}. On the dev speakers:")
    _print(trained.dev)


def evaluate(
    head: HeadName,
    data: Data,
    bundle: Annotated[Path | None, typer.Option(show_default="the starter")] = None,
    split: Split = Split.TEST,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure one head of a bundle on a corpus."""
    from engine.bundle import Bundle

    chosen = Bundle.open(bundle)
    figures = import_module(f"train.{head}.evaluation").evaluate(chosen, data, split.value)
    if as_json:
        typer.echo(json.dumps({"bundle": chosen.manifest.name, "split": split.value} | figures))
    else:
        _print(figures)


def _print(figures: dict[str, float]) -> None:
    for name, value in figures.items():
        typer.echo(f"{name:<40}{value:g}")
