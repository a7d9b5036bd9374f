"""Fit the scales and thresholds, on speakers whom the raters were not trained on."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.formats.heads import PhoneHead, Thresholds
from engine.marks import scale
from engine.marks.statistics import pcc
from engine.phones.network import Ratings
from engine.text.arpabet import BLANK
from train import metrics
from train.phones.examples import RaterExample
from train.recipe import PhoneRecipe

Dev = Sequence[tuple[RaterExample, Ratings]]
Pairs = NDArray[np.float64]  # (2, count): the raters' and the experts'


def calibrated(dev: Dev, recipe: PhoneRecipe) -> PhoneHead:
    read, spoken = (
        [pair for pair in dev if pair[0].as_recorded and pair[0].kind == kind]
        for kind in ("read", "spoken")
    )
    pairs = {"phone": _pairs(read, "phones"), "word": _pairs(read, "words")} | {
        aspect: _pairs(read, "sentence", slice(n, n + 1)) for n, aspect in enumerate(scale.ASPECTS)
    }
    lines = {aspect: np.polyfit(pair[0], pair[1], 1).round(4) for aspect, pair in pairs.items()}
    for aspect, pair in pairs.items():
        pair[0] = np.polyval(lines[aspect], pair[0]).clip(0, 1)
    figures = {f"{aspect}_pcc": pcc(*pair) for aspect, pair in pairs.items()}
    figures["phone_mse"] = metrics.mse(*pairs["phone"]) * scale.MAX_PHONE**2

    claims = {
        "read": (_pairs(read, "poor"), recipe.flag_precision),
        "spoken": (_pairs(spoken, "poor"), recipe.no_text_precision),
        "stress": (_pairs(read, "stress"), recipe.stress_precision),
        "heard": (_namings(dev), recipe.heard_precision),
    }
    thresholds: dict[str, float | None] = {}
    for name, ((chances, truths), precision) in claims.items():
        thresholds[name] = threshold(chances, truths, precision, recipe.min_claims)
        if (found := thresholds[name]) is not None:
            figures[f"{name}_precision"] = float(truths[chances > found].mean())
            figures[f"{name}_recall"] = float((chances > found) @ truths / truths.sum())
    return PhoneHead(
        data=("speechocean762", "CMUdict", *(f"Piper {voice}" for voice in recipe.voices)),
        dev=metrics.rounded(figures),
        settings=recipe.model,
        word_check=recipe.word_check,
        calibration={aspect: (line[0], line[1]) for aspect, line in lines.items()},
        thresholds=Thresholds(**thresholds),
    )


def threshold(
    chances: NDArray[np.float64], truths: NDArray[np.float64], precision: float, fewest: int
) -> float | None:
    """Find the lowest threshold that makes at least `fewest` claims with this precision."""
    for candidate in np.arange(0.2, 1, 0.01).round(2):
        claimed = truths[chances > candidate]
        if len(claimed) >= fewest and claimed.mean() >= precision:
            return float(candidate)
    return None


def _pairs(dev: Dev, level: str, part: slice = slice(None)) -> Pairs:
    each = [
        np.stack([getattr(ratings, level)[part], getattr(example.marks, level)[part]])
        for example, ratings in dev
    ]
    pairs = np.concatenate([np.empty((2, 0)), *each], axis=1)
    return pairs[:, ~np.isnan(pairs[1])]


def _namings(dev: Dev) -> Pairs:
    """For each planted wrong phone that was caught, give its naming's chance and correctness."""
    found = [np.empty((2, 0))]
    for example, ratings in dev:
        sure, named = example.features.instead.max(dim=1)
        caught = (example.said >= BLANK) & (ratings.phones * scale.MAX_PHONE < scale.PHONE_STEPS[2])
        found.append(np.stack([sure[caught], (named == example.said)[caught]]))
    return np.concatenate(found, axis=1)
