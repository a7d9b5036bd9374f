"""Bounded direct preference optimisation, on log probabilities that are averaged over length."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from train.recipe import Preference


def bdpo(chosen: Tensor, rejected: Tensor, beta: float, alpha: float) -> Tensor:
    """Compute the loss. Each input is `log p - log p_ref`.

    Pushing `rejected` down gains at most `-log(alpha)`.
    """
    bounded = torch.logaddexp(rejected + math.log(1 - alpha), rejected.new_tensor(math.log(alpha)))
    return -functional.logsigmoid(beta * (chosen - bounded))


def bdpo_with_sft(log_probs: Tensor, reference: Tensor, preference: Preference) -> Tensor:
    """Add SFT's loss to BDPO's. Both tensors are (pairs, 2): chosen, then rejected."""
    chosen, rejected = (log_probs - reference).T
    preferred = bdpo(chosen, rejected, preference.beta, preference.alpha)
    return (preferred - preference.sft_weight * log_probs[:, 0]).mean()
