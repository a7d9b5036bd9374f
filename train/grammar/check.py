"""Fit the check on edits, and choose the chance above which one is shown."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from engine.formats.heads import EditCheck, EditMeasure
from engine.grammar.checking import Candidate, EditChecker, best_apart, features, rightness
from train.corpora import written
from train.grammar.tags import edits
from train.grammar.texts import GrammarTexts
from train.progress import progress
from train.recipe import GrammarRecipe

MEASURES: tuple[EditMeasure, ...] = get_args(EditMeasure)
THRESHOLDS = np.arange(0.2, 1, 0.01).round(2).tolist()
SHRINKAGE = 1.0  # towards the default weights, which is all that a few edits give


@dataclass(frozen=True)
class CheckedEdit:
    candidate: Candidate
    measured: dict[EditMeasure, float]
    is_right: bool


@dataclass(frozen=True)
class CheckedText:
    source: str
    words: int
    mistakes: int
    edits: Sequence[CheckedEdit]


def checked_texts(
    checker: EditChecker, dev: GrammarTexts, recipe: GrammarRecipe
) -> list[CheckedText]:
    checked = []
    for source, said, right in progress(list(_cases(dev, recipe)), "Checking edits"):
        text, found = checker.read(said)
        theirs, own = [edits(said, one) for one in right], []
        for candidate in checker.candidates(text, found):
            ours = edits(said, text.better(0, len(text.tokens), candidate.edit))
            is_right = any(ours <= one for one in theirs)
            own.append(CheckedEdit(candidate, features(candidate, found), is_right))
        checked.append(CheckedText(source, len(said.split()), len(theirs[0]), own))
    return checked


def _cases(dev: GrammarTexts, recipe: GrammarRecipe) -> Iterator[tuple[str, str, Sequence[str]]]:
    sources = {"jle": dev.jle, "eracond": dev.eracond, "natives": dev.natives}
    if recipe.written_words:
        sources |= {"written": dev.written, "clean": dev.clean}
        for case in written.textbook("dev"):
            if not case.right:  # the rules were refined on the others, which would flatter them
                yield "right", case.said, [case.said]
    for source, utterances in sources.items():
        yield from ((source, one.said, [one.corrected]) for one in utterances)


def fitted_weights(texts: Sequence[CheckedText]) -> dict[EditMeasure, float]:
    """JLE's edits count twice, since it alone is real learners' speech."""
    own = [edit for text in texts for edit in [*text.edits] * (1 + (text.source == "jle"))]
    x = np.array([[edit.measured[name] for name in MEASURES] for edit in own], float)
    signs = np.array([1 if edit.is_right else -1 for edit in own])
    start = np.array([name in ("chance", "sure_rule") for name in MEASURES], float)

    def loss(weights: np.ndarray) -> float:
        fit = -log_expit(signs * (x.reshape(-1, len(start)) @ weights)).sum()
        return float(fit + SHRINKAGE * np.square(weights - start).sum() / 2)

    return dict(zip(MEASURES, minimize(loss, start).x.round(3).tolist(), strict=True))


def threshold(
    texts: Sequence[CheckedText], check: EditCheck, recipe: GrammarRecipe
) -> tuple[float, dict[str, float]]:
    """Find the lowest threshold within the recipe's limits; or 1, to show nothing."""
    for least in THRESHOLDS:
        found = figures(texts, check, least)
        if (
            found["exact_precision"] >= recipe.precision
            and found["correct_changed"] <= recipe.correct_changed
            and found["native_changes"] <= recipe.native_changes
        ):
            return least, found
    return 1.0, {}


def figures(texts: Sequence[CheckedText], check: EditCheck, least: float) -> dict[str, float]:
    """Precision and recall are JLE's. Natives' changes are in 1,000 words."""
    sums: Counter[str] = Counter()
    for text in texts:
        rated = [(rightness(e.measured, check.weights), e.candidate) for e in text.edits]
        shown = best_apart(rated, least)
        if text.source == "jle":
            right = sum(edit.is_right for edit in text.edits if edit.candidate in shown)
            sums.update(shown=len(shown), right=right, mistakes=text.mistakes)
        if text.source == "natives":
            sums.update(native_changes=len(shown), native_words=text.words)
        elif text.source in ("jle", "right") and not text.mistakes:
            sums.update(correct=1, changed=int(bool(shown)))
    return {
        "exact_precision": sums["right"] / max(sums["shown"], 1),
        "exact_recall": sums["right"] / max(sums["mistakes"], 1),
        "correct_changed": sums["changed"] / max(sums["correct"], 1),
        "native_changes": 1000 * sums["native_changes"] / max(sums["native_words"], 1),
    }
