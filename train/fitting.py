"""The training loop that every head shares."""

import logging
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from transformers import get_cosine_schedule_with_warmup

from engine.weights import own_state
from train.progress import progress
from train.recipe import Schedule

log = logging.getLogger("oracy")
T = TypeVar("T")


def batches(
    examples: Sequence[T], size: int, length: Callable[[T], int], random: np.random.Generator
) -> list[list[T]]:
    """Shuffled batches, each of examples of about one length."""
    order = np.argsort([length(e) * random.uniform(0.85, 1.15) for e in examples])
    groups = [order[start : start + size] for start in range(0, len(order), size)]
    return [[examples[n] for n in groups[place]] for place in random.permutation(len(groups))]


def fit(
    name: str,
    network: nn.Module,
    schedule: Schedule,
    epoch: Callable[[], Sequence[T]],
    loss: Callable[[T], Tensor],
    dev_error: Callable[[], float] | None = None,
    groups: list[dict[str, Any]] | None = None,
) -> None:
    """`epoch` gives one epoch's batches. With `dev_error`, the best epoch's weights are kept."""
    trained = [p for p in network.parameters() if p.requires_grad]
    optimiser = torch.optim.AdamW(
        groups or trained, schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    todo = epoch()
    steps = math.ceil(len(todo) / schedule.accumulate) * schedule.epochs
    rates = get_cosine_schedule_with_warmup(optimiser, min(schedule.warm_up, steps // 5), steps)
    lowest, best = math.inf, None
    for number in range(schedule.epochs):
        network.train()
        todo = epoch() if number else todo
        starts = range(0, len(todo), schedule.accumulate)
        for start in progress(starts, f"{name}, epoch {number + 1} of {schedule.epochs}"):
            together = todo[start : start + schedule.accumulate]
            for batch in together:
                (loss(batch) / len(together)).backward()
            nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            rates.step()
            optimiser.zero_grad()
        network.eval()
        if dev_error:
            with torch.no_grad():
                error = dev_error()
            log.info("%s, epoch %d: dev error %.4f", name, number + 1, error)
            if error < lowest:
                lowest, best = error, own_state(network)
    if best:
        network.load_state_dict(best, strict=False)
