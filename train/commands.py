"""The commands that train and measure. Models are imported late, to keep `--help` quick."""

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
    VOICES = "voices"
    CRITERIA = "criteria"


class Split(StrEnum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


Data = Annotated[
    Path, typer.Option(exists=True, help="A corpus, a folder of corpora, or a manifest.")
]
RecipeName = Annotated[str, typer.Option(help="A recipe's name, or a TOML file.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", help="Change a setting, as in casa.both.epochs=3.")
]
Ablations = Annotated[list[str] | None, typer.Option(help="One of CASA's, such as no-tolerance.")]
Base = Annotated[
    Path | None, typer.Option(help="Gives the other heads.", show_default="the starter")
]


def train(
    head: HeadName,
    recipe: RecipeName,
    data: Data,
    out: Annotated[Path, typer.Option(help="A new folder, which becomes a whole bundle.")],
    overrides: Overrides = None,
    ablation: Ablations = None,
    bundle: Base = None,
) -> None:
    """Train one head. The same command takes up a run that was stopped."""
    from engine.bundle import Bundle
    from train.recipe import load_recipe

    settings, base = load_recipe(recipe, overrides or (), ablation or ()), Bundle.open(bundle)
    from train import distributed, running

    report = running.run(head.value, settings, data, base, out)
    if distributed.state().is_main_process:
        typer.echo(f"Wrote {out}. On the dev speakers:")
        _print(report["dev"])
        if report.get("test"):
            typer.echo("On the test speakers:")
            _print(report["test"])
        if "before" in report:
            typer.echo(report["before"]["verdict"])
        if "note" in report:
            typer.echo(report["note"])


def ablate(
    recipe: RecipeName,
    data: Data,
    out: Annotated[Path, typer.Option(help="Gets a run folder for each variant and seed.")],
    ablation: Ablations = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many, from the recipe's own up.")] = 1,
    overrides: Overrides = None,
    bundle: Base = None,
) -> None:
    """Train CASA as it is and with each ablation, or those given, and compare them."""
    from engine.bundle import Bundle
    from train import distributed, running

    base = Bundle.open(bundle)
    done = list(running.ablate(recipe, overrides or (), ablation or (), seeds, data, base, out))
    if distributed.state().is_main_process:
        compare(done)


def compare(
    folders: Annotated[
        list[Path], typer.Argument(exists=True, file_okay=False, help="Runs, or folders of them.")
    ],
    baseline: Annotated[str | None, typer.Option(show_default="baseline, or the first")] = None,
    as_csv: Annotated[bool, typer.Option("--csv")] = False,
) -> None:
    """Each run's test RMSE, with the mean and spread over its seeds and paired tests."""
    from engine.research import runs

    # The notes go to standard error, so that --csv gives the table alone.
    found = runs.find(folders)
    for problem in runs.problems(folders, found):
        typer.echo(problem, err=True)
    comparison = runs.compare(found, baseline)
    if not (table := comparison.table).rows:
        raise typer.BadParameter("no finished run of CASA with test marks is there")
    typer.echo(table.csv().rstrip() if as_csv else table)
    for note in comparison.notes:
        typer.echo(note, err=True)


def evaluate(
    head: HeadName,
    data: Data,
    bundle: Annotated[Path | None, typer.Option(show_default="the starter")] = None,
    split: Split = Split.TEST,
    out: Annotated[
        Path | None, typer.Option(help="For casa: a new folder for the predictions and sla.tsv.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure one head of a bundle on a corpus."""
    from engine.bundle import Bundle

    if out and (head != HeadName.CASA or out.is_file() or any(out.glob("*"))):
        raise typer.BadParameter("is for casa, and takes a new or empty folder", param_hint="--out")
    chosen, more = Bundle.open(bundle), [out] if out else []
    figures = import_module(f"train.{head}.evaluation").evaluate(chosen, data, split.value, *more)
    if as_json:
        typer.echo(json.dumps({"bundle": chosen.manifest.name, "split": split.value} | figures))
    else:
        _print(figures)


def _print(figures: dict[str, float]) -> None:
    for name, value in figures.items():
        ends = [figures[key] for end in ("low", "high") if (key := f"{name}_{end}") in figures]
        if name.rpartition("_")[0] not in figures or not name.endswith(("_low", "_high")):
            typer.echo(f"{name:<40}{value:<10g}{ends or ''}".rstrip())
