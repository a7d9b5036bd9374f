"""Fit the weights of delivery and content to a few hundred marks. The networks do not change."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import nnls

from engine.answer.timing import Timing
from engine.casa.estimator import Estimator, delivery_level
from engine.casa.prompt_text import passages, word_count
from engine.fluency import rating
from engine.formats.heads import CasaHead, DeliveryScale, FusionWeights, along
from engine.marks import scale
from train import distributed, metrics
from train.casa import calibration
from train.casa.transcripts import ClipLoader, TranscribedAttempt

EVEN = 0.5
PULLS = (3.0, 1.0, 0.3)  # towards the weights that the bundle has; dev chooses
TRUSTED_MARKS = 30  # with so many, half of the assumed variance has gone

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class _Measured:
    acoustic: float
    timing: Timing
    content: float
    words: int
    mark: float


@dataclass(frozen=True)
class _Fusion:
    delivery: DeliveryScale
    weights: FusionWeights
    baseline: float

    def scores(self, some: Sequence[_Measured]) -> Floats:
        own = self.weights
        sides = _sides(some, self.delivery) - (own.mean_delivery, own.mean_content)
        fused = self.baseline + sides @ (own.delivery, own.content)
        return np.clip(fused, scale.MIN_SCORE, scale.MAX_SCORE)


def fit_weights(
    estimator: Estimator,
    training: Sequence[TranscribedAttempt],
    dev: Sequence[TranscribedAttempt],
    data: str,
) -> CasaHead:
    loader, base = ClipLoader(estimator.settings), estimator.head

    def measured(transcribed: TranscribedAttempt) -> _Measured:
        part, own = transcribed.marked.attempt.part, transcribed.transcript
        return _Measured(
            estimator.acoustics(part, loader.of(transcribed), own.timing).estimate.item(),
            own.timing,
            estimator.content(part, own.turns),
            max(map(word_count, passages(own.turns, estimator.settings))),
            transcribed.marked.mark or 0,
        )

    every = distributed.mapped(measured, [*training, *dev], "Scoring each side")
    training_set, aside = every[: len(training)], every[len(training) :]
    tried = (
        _fusion(training_set, _reweighed(training_set, base.delivery, pull), pull) for pull in PULLS
    )
    best = min(tried, key=lambda one: metrics.rmse(one.scores(aside), _marks(aside)))
    changes = {
        "data": tuple(dict.fromkeys((*base.data, data))),
        "dev": metrics.rounded(metrics.agreement("both", best.scores(aside), _marks(aside))),
        "fusion": "learned",
        "ceiling": calibration.ceiling(_marks(training_set)),
        # Five figures were fitted, so the training marks flatter them little, and dev's are few.
        "spread": calibration.spread(best.scores(every), _marks(every), [m.words for m in every]),
        "assumed_spread": round(base.assumed_spread / math.sqrt(1 + len(every) / TRUSTED_MARKS), 4),
    }
    return base.model_copy(update=changes | vars(best))


def fitted(measures: Floats, marks: Floats, usual: ArrayLike, pull: float) -> Floats:
    """Fit a ridge regression towards the `usual` weights.

    No weight is negative, so a better answer never scores less.
    """
    prior = math.sqrt(pull) * np.eye(measures.shape[1])
    rows = np.vstack([measures - measures.mean(axis=0), prior])
    return nnls(rows, np.concatenate([marks - marks.mean(), prior @ np.asarray(usual)]))[0]


def _reweighed(training_set: Sequence[_Measured], old: DeliveryScale, pull: float) -> DeliveryScale:
    """Refit delivery's mix of accent and flow, on which teachers differ."""
    if old.fluency:
        shares = [1.0]
        flows = [[rating.level(one.timing.counts, old.fluency)] for one in training_set]
    elif len(old.rate) < 2 or len(old.pauses) < 2:  # it is the acoustic estimate alone
        return old
    else:
        shares = [old.rate_share, 1 - old.rate_share]
        paces = (one.timing for one in training_set)
        flows = [
            [along(old.rate, pace.words_per_second), along(old.pauses, pace.silence_ratio)]
            for pace in paces
        ]
    measures = [
        (along(old.acoustic, one.acoustic), *flow, one.content)
        for one, flow in zip(training_set, flows, strict=True)
    ]
    usual = EVEN * np.array([1 - old.timing_weight, *np.multiply(old.timing_weight, shares), 1])
    acoustic, *flow, _ = fitted(np.array(measures), _marks(training_set), usual, pull).tolist()
    if not acoustic + sum(flow):
        return old
    changes = {"timing_weight": round(sum(flow) / (acoustic + sum(flow)), 4)}
    if sum(flow) and not old.fluency:
        changes["rate_share"] = round(flow[0] / sum(flow), 4)
    return old.model_copy(update=changes)


def _fusion(training_set: Sequence[_Measured], delivery: DeliveryScale, pull: float) -> _Fusion:
    sides, marks = _sides(training_set, delivery), _marks(training_set)
    figures = np.round([*fitted(sides, marks, (EVEN, EVEN), pull), *sides.mean(axis=0)], 4).tolist()
    weights = FusionWeights(**dict(zip(FusionWeights.model_fields, figures, strict=True)))
    return _Fusion(delivery, weights, round(float(marks.mean()), 4))


def _sides(some: Sequence[_Measured], delivery: DeliveryScale) -> Floats:
    return np.array([(delivery_level(m.acoustic, m.timing, delivery), m.content) for m in some])


def _marks(some: Sequence[_Measured]) -> Floats:
    return np.array([one.mark for one in some])
