"""Report on a finished run's bundle, with the test speakers."""

from pathlib import Path
from typing import Any

from engine.bundle import Bundle
from engine.research import paired, predictions
from engine.research.predictions import Prediction
from train import distributed, metrics
from train.casa import evaluation, trainer
from train.casa.predicting import predict
from train.corpora import speak_and_improve
from train.recipe import CasaRecipe

CHANCE = 0.05


def on_test(
    bundle: Bundle, base: Bundle, recipe: CasaRecipe, data: Path, folder: Path
) -> dict[str, Any]:
    corpus = trainer.corpus_for(recipe, data)
    if corpus and not corpus.splits.get("test"):
        return {"note": "The corpus has no test split, so nothing is tested or compared."}
    found = (
        predict(bundle, corpus.split("test"))
        if corpus
        else evaluation.of_sections(bundle, data, "test")
    )
    if distributed.state().is_main_process:
        evaluation.save(found, bundle, folder)
    report: dict[str, Any] = {"test": evaluation.measured(found)}
    if corpus:
        report["test"] |= evaluation.blank_questions(corpus.split("test"))
    if corpus and corpus.name != speak_and_improve.NAME:
        name = base.manifest.name
        if recipe.limit:
            report["note"] = f"It is not compared with {name}, as `limit` makes this a trial."
        elif not base.manifest.casa:
            report["note"] = f"It is not compared with {name}, which has no CASA head."
        else:
            report["before"] = compared(found, predict(base, corpus.split("test")), name)
    return report


def compared(ours: list[Prediction], theirs: list[Prediction], name: str) -> dict[str, Any]:
    tests = paired.over_speakers([ours], [theirs])
    notes = [f"Against {name}: {note}" for note in tests.notes]
    if not (found := tests.figures):
        return {"bundle": name, "verdict": " ".join(notes)}
    learners = len({one.speaker for one in predictions.headline(ours)})
    before, sure = predictions.figures(theirs)["overall_rmse"], found["p over speakers"] < CHANCE
    outcome = "beats" if found["change"] < 0 else "is worse than"
    verdict = (
        f"On the {learners} speaker{'s' * (learners != 1)} kept aside, it "
        f"{outcome if sure else 'cannot be told apart from'} {name}: "
        f"RMSE {before + found['change']:.3f} against {before:.3f}."
    )
    verdict = " ".join([verdict, *notes])
    figures = metrics.rounded(found | {"overall_rmse": before})
    return {"bundle": name, "beaten": sure and found["change"] < 0, "verdict": verdict} | figures
