"""Keep templates, stalling and nonsense from lifting content."""

import numpy as np
from torch import Tensor
from torch.nn import functional

from engine.formats.heads import Substance

PHRASE_TOKENS = 25  # one token alone says little about its sentence


def over_phrases(values: Tensor) -> Tensor:
    """Average each token's value with its neighbours': (tokens,)."""
    padding = PHRASE_TOKENS // 2
    return functional.avg_pool1d(values[None], PHRASE_TOKENS, 1, padding, False, False)[0]


def meaningful_score(scores: Tensor, chances: Tensor, limits: Substance) -> float:
    """Average the tokens' scores, of which those that say nothing can add only `max_lift`."""
    weights = chances**2 + 1e-6
    return min(float(scores.mean()), float(scores @ weights / weights.sum()) + limits.max_lift)


def held_for_emptiness(score: float, empty: float, limits: Substance, *, is_open: bool) -> float:
    """Bring a score down to a trick's as the share of `empty` tokens grows.

    An answer to an open question may ramble, so it falls later and more gently.
    """
    shares = limits.open_empty_shares if is_open else limits.empty_shares
    return float(np.interp(empty, shares, (score, min(limits.trick_score, score))))


def trust(empty: float, limits: Substance) -> float:
    """How far good words and few mistakes count. They count for nothing once doubt begins."""
    doubted = limits.empty_shares[0]
    return float(np.interp(empty, (doubted / 2, doubted), (1, 0)))
