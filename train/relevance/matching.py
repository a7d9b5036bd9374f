"""Fit the matcher's three logistic regressions."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import expit
from torch import nn

from engine.relevance.matcher import PAIR_MEASURES, STEP_MEASURES, Matcher
from engine.relevance.steps import Process
from engine.text.sentences import clauses
from train import cache
from train.corpora import written
from train.progress import progress
from train.recipe import MatchRecipe
from train.relevance.pairs import QuestionPair, own_turn

MEASURES_VERSION = 1  # raise it when the matcher's inputs change
FOLDS = 4
PAIRS_AT_ONCE = 200
MEASURE_RIDGE, STEP_RIDGE = 1e-5, 1e-3
STEP_ROUNDS = 3
MEMORISED_WEIGHT = 5.0  # they are few, and the swaps that matter most

Floats = NDArray[np.float64]


def fit_topics(
    matcher: Matcher, cases: Sequence[QuestionPair], recipe: MatchRecipe, false_alarms: float
) -> Floats:
    """Fit `topic` and `substance`. Return each case's two scores out of fold: true, and swapped."""
    rows = [row for split in ("train", "dev") for row in written.answers(split)]
    memorised, empty = (
        _inputs(matcher, [(row.question, row.answer) for row in rows if row.kind in kinds])
        for kinds in (("memorised",), written.EMPTY)
    )
    both = [(asked, case.answer) for case in cases for asked in (case.question, case.swapped)]
    inputs = _inputs(matcher, both).reshape(len(cases), 2, -1)
    answer = np.s_[..., -matcher.embed.width :]
    ridge = np.where(np.arange(inputs.shape[-1]) < PAIR_MEASURES, MEASURE_RIDGE, recipe.ridge)

    def fitted(own: Floats) -> tuple[Floats, Floats]:
        others = np.concatenate([own[:, 1], memorised])
        weights = np.r_[np.ones(len(own)), np.full(len(memorised), MEMORISED_WEIGHT)]
        return (
            logistic(own[:, 0], others, ridge, weights),
            logistic(own[:, 0][answer], empty[answer], recipe.ridge),
        )

    folds = np.array([zlib.crc32(case.speaker.encode()) % FOLDS for case in cases])
    topic, substance = np.zeros((2, len(cases), 2))
    for fold in np.unique(folds):
        held = folds == fold
        on_topic, on_substance = fitted(inputs[~held])
        topic[held] = _odds(inputs[held], on_topic)
        substance[held] = _odds(inputs[held][answer], on_substance)
    # One threshold serves both, so move substance until it raises only its own share of alarms.
    shift = np.quantile(topic[:, 0], false_alarms) - np.quantile(
        substance[:, 0], recipe.empty_alarms
    )
    on_topic, on_substance = fitted(inputs)
    on_substance[-1] += shift
    _store(matcher.topic, on_topic)
    _store(matcher.substance, on_substance)
    return np.minimum(topic, substance + shift)


def fit_steps(matcher: Matcher) -> None:
    """Tell a step's best clause in its own sentences from its best clause in the others."""
    own, others = [], []
    for row in written.processes("train"):
        if (process := Process.of(row.question)) is None:
            raise ValueError(f"{row.question!r} has no steps")
        words = [(word, one.steps) for one in row.sentences for word in one.text.split()]
        said = [word for word, _ in words]
        for number, inputs in enumerate(matcher.step_inputs(process.notes, said).numpy(), 1):
            tells = np.array([number in words[clause.start][1] for clause in clauses(said)])
            own += [inputs[tells]] if tells.any() else []
            others += [inputs[~tells]] if not tells.all() else []
    weights = np.ones(STEP_MEASURES + 1)
    for _ in range(STEP_ROUNDS):
        best = (np.array([x[_odds(x, weights).argmax()] for x in some]) for some in (own, others))
        weights = logistic(next(best), next(best), STEP_RIDGE / 2)
    _store(matcher.step, weights)


def logistic(yes: Floats, no: Floats, ridge: ArrayLike, no_weights: Floats | None = None) -> Floats:
    """Fit a logistic regression in which the two classes weigh the same. The bias comes last."""
    inputs = np.pad(np.concatenate([yes, no]), ((0, 0), (0, 1)), constant_values=1)
    signs = np.r_[np.ones(len(yes)), -np.ones(len(no))]
    no_weights = np.ones(len(no)) if no_weights is None else no_weights
    shares = np.r_[np.full(len(yes), 1 / len(yes)), no_weights / no_weights.sum()] / 2
    penalty = np.r_[np.broadcast_to(ridge, yes.shape[1]), 0]

    def loss(weights: Floats) -> tuple[float, Floats]:
        margins = signs * (inputs @ weights)
        slope = 2 * penalty * weights - (shares * signs * expit(-margins)) @ inputs
        return shares @ np.logaddexp(0, -margins) + penalty @ weights**2, slope

    return minimize(loss, np.zeros(len(penalty)), jac=True, method="L-BFGS-B").x


def _inputs(matcher: Matcher, pairs: Sequence[tuple[str, str]]) -> Floats:
    own = [(asked, " ".join(own_turn(asked, answer).words)) for asked, answer in pairs]

    def measured(some: Sequence[tuple[str, str]]) -> Floats:
        key = MEASURES_VERSION, matcher.embed.backbone, some
        return cache.cached(lambda: matcher.pair_inputs(some).numpy(), *key).astype(float)

    starts = progress(range(0, len(own), PAIRS_AT_ONCE), "Embedding")
    return np.concatenate([measured(own[start : start + PAIRS_AT_ONCE]) for start in starts])


def _odds(inputs: Floats, weights: Floats) -> Floats:
    return inputs @ weights[:-1] + weights[-1]


def _store(layer: nn.Linear, weights: Floats) -> None:
    layer.load_state_dict(
        {"weight": torch.tensor(weights[None, :-1]), "bias": torch.tensor(weights[-1:])}
    )
