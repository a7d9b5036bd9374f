"""Fit what is usual for each measure at each content, and the weights that follow from that."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from engine.formats.heads import MeasureNorm, along
from engine.language.measures import deviations, lift, reliability
from engine.marks import scale

ENDS = (scale.MIN_SCORE, scale.MAX_SCORE)
MIN_SPREAD = 0.01
WORDS = "word_levels"

Norms = Mapping[str, MeasureNorm]


@dataclass(frozen=True)
class MeasuredText:
    plain: float  # CASA's content
    words: int
    measures: Mapping[str, float]
    level: float = math.nan

    def deviations(self, norms: Norms) -> dict[str, float]:
        return deviations(self.measures, self.words, self.plain, norms)


def fit_norms(texts: Sequence[MeasuredText]) -> dict[str, MeasureNorm]:
    contents = np.array([text.plain for text in texts])
    sure = np.array([reliability(text.words) for text in texts])
    norms = {}
    for name in texts[0].measures:
        values = np.array([text.measures[name] for text in texts])
        line = np.polyfit(contents, values, 1, w=sure)
        usual = tuple((end, round(float(np.polyval(line, end)), 4)) for end in ENDS)
        spread = np.std(sure * (values - [along(usual, content) for content in contents]))
        norms[name] = MeasureNorm(usual=usual, spread=round(max(float(spread), MIN_SPREAD), 4))
    return norms


def content_weights(
    texts: Sequence[MeasuredText], norms: Norms, names: Sequence[str]
) -> dict[str, float]:
    """Regress CASA's error on the deviations. No weight is negative, so better never loses."""
    rows = np.array([[own[name] for name in names] for own in (t.deviations(norms) for t in texts)])
    errors = np.array([text.level - text.plain for text in texts])
    return dict(zip(names, nnls(rows, errors - errors.mean())[0].tolist(), strict=True))


def without_word_choice(
    weights: Mapping[str, float],
    pairs: Sequence[tuple[MeasuredText, MeasuredText]],
    norms: Norms,
    share: float = 1,
) -> dict[str, float]:
    """Add the weight on word levels with which plainer words leave a criterion where it was.

    Every criterion starts from CASA's content, and that falls when the words are plainer.
    The weight cancels `share` of that fall.
    """
    fall, by_words = 0.0, 0.0
    for hard, plain in pairs:
        before, after = hard.deviations(norms), plain.deviations(norms)
        fall += hard.plain + lift(weights, before) - plain.plain - lift(weights, after)
        by_words += before[WORDS] - after[WORDS]
    return {**weights, WORDS: round(weights.get(WORDS, 0) - share * max(fall / by_words, 0), 4)}
