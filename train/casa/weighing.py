"""Fusion from a few hundred marks: the bundle's two sides stay, and each gets a weight."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls

from engine import scale
from engine.bundle import CasaHead, Weights
from engine.casa.estimator import Estimator
from engine.casa.script import passages, word_count
from train import metrics, world
from train.casa import calibration
from train.casa.heard import Heard, Sounds

EVEN = 0.5
PULLS = (3.0, 1.0, 0.3)  # towards even weights; dev chooses
TRUSTED_MARKS = 30  # with so many, half of the assumed variance has gone


def weigh(
    estimator: Estimator, training: Sequence[Heard], dev: Sequence[Heard], data: str
) -> CasaHead:
    sounds, base = Sounds(estimator.settings), estimator.head

    def measured(heard: Heard) -> list[float]:
        part, own = heard.marked.attempt.part, heard.transcribed
        delivery = estimator.delivery(estimator.listen(part, sounds.of(heard), own.timing))
        words = max(map(word_count, passages(own.turns, estimator.settings)))
        return [delivery, estimator.content(part, own.turns), heard.marked.mark or 0, words]

    rows = np.array(world.mapped(measured, [*training, *dev], "Scoring each side"))
    sides, marks, words = rows[:, :2], rows[:, 2], rows[:, 3]
    taught, aside = slice(len(training)), slice(len(training), None)
    means, baseline = sides[taught].mean(axis=0), marks[taught].mean()

    def scores(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.clip(baseline + (sides - means) @ weights, scale.MIN_SCORE, scale.MAX_SCORE)

    tried = (fitted(sides[taught] - means, marks[taught] - baseline, pull) for pull in PULLS)
    best = min(tried, key=lambda weights: metrics.rmse(scores(weights)[aside], marks[aside]))
    names = ("delivery", "content", "mean_delivery", "mean_content")
    changes = {
        "data": tuple(dict.fromkeys((*base.data, data))),
        "dev": metrics.rounded(metrics.agreement("both", scores(best)[aside], marks[aside])),
        "fusion": "learned",
        "weights": Weights(**dict(zip(names, np.round([*best, *means], 4).tolist(), strict=True))),
        "baseline": round(float(baseline), 4),
        "ceiling": calibration.ceiling(marks[taught]),
        # Three figures were fitted, so the training marks flatter them little, and dev's are few.
        "spread": calibration.spread(scores(best), marks, words),
        "assumed_spread": round(base.assumed_spread / math.sqrt(1 + len(marks) / TRUSTED_MARKS), 4),
    }
    return base.model_copy(update=changes)


def fitted(
    sides: NDArray[np.float64], marks: NDArray[np.float64], pull: float
) -> NDArray[np.float64]:
    """Ridge regression towards even weights. None is negative: better speech never scores less."""
    prior = math.sqrt(pull) * np.eye(2)
    return nnls(np.vstack([sides, prior]), np.concatenate([marks, prior @ (EVEN, EVEN)]))[0]
