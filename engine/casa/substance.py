"""Keep templates, stalling and nonsense from lifting content."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from engine.bundle import Substance

PHRASE_TOKENS = 9  # one token alone says little about its sentence


def meaningful_score(
    scores: NDArray[np.float32], chances: NDArray[np.float32], limits: Substance
) -> tuple[float, float]:
    """Return a passage's score from the words that say something, and the share that do not.

    Each token has a score, and a chance that it says something. While few tokens are empty the
    score is the plain mean, then it is the other tokens', and at last a trick's.
    """
    weights = uniform_filter1d(chances, PHRASE_TOKENS) ** 2 + 1e-6
    plain, empty = float(scores.mean()), 1 - float(chances.mean())
    own = min(float(np.average(scores, weights=weights)), plain)
    steps = (plain, own, min(limits.trick_score, own))
    return float(np.interp(empty, limits.empty_shares, steps)), empty
