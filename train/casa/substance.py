"""Train the head that tells, token by token, whether a text says something."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from engine.casa.network import ScoreHead
from train.casa.examples import CasaExample
from train.casa.graded import MarkedTokens
from train.fitting import fit
from train.recipe import Schedule

REAL_TEXTS = 1.5  # in an epoch, for each model-written one


def fit_substance(
    head: ScoreHead,
    written: Sequence[MarkedTokens],
    real: Sequence[CasaExample],
    schedule: Schedule,
    seed: int,
) -> None:
    """All of the `real` texts are honest, however little they say."""
    random, device = np.random.default_rng(seed), next(head.parameters()).device
    honest = [
        MarkedTokens(example, torch.ones(len(example.tokens), dtype=torch.bool))
        for example in real
        if example.tokens is not None
    ]

    def epoch() -> list[list[MarkedTokens]]:
        some = random.permutation(len(honest))[: round(REAL_TEXTS * len(written))]
        texts = [*written, *(honest[place] for place in some)]
        order = [texts[place] for place in random.permutation(len(texts))]
        return [order[n : n + schedule.batch] for n in range(0, len(order), schedule.batch)]

    def loss(batch: list[MarkedTokens]) -> Tensor:
        tokens = torch.cat([one.example.tokens for one in batch if one.example.tokens is not None])
        marks = torch.cat([one.meaningful for one in batch]).float().to(device)
        return functional.binary_cross_entropy_with_logits(head.each(tokens.to(device)), marks)

    torch.manual_seed(seed)
    fit("Substance", head, schedule, epoch, loss)
