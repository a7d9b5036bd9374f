"""The training loop that every head shares."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn
from transformers import get_cosine_schedule_with_warmup

from engine.runtime.weights import own_state, restore
from train import distributed, run_folder
from train.progress import progress
from train.recipe import RecipeError, Schedule

log = logging.getLogger("oracy")
T = TypeVar("T")
CHECKPOINT_SECONDS = 300


def batches(
    examples: Sequence[T], size: int, length: Callable[[T], int], random: np.random.Generator
) -> list[list[T]]:
    """Make shuffled batches, each of examples of about one length."""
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
    """Train on the batches that `epoch` gives. With `dev_error`, keep the best epoch's weights.

    Each batch has its own seed, and the processes share out each step's batches. So the result
    does not depend on how many they are, nor on where a run was stopped and taken up.
    """
    trained = [p for p in network.parameters() if p.requires_grad]
    optimiser = torch.optim.AdamW(
        groups or trained, schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True
    )
    seed = torch.initial_seed()
    with torch.random.fork_rng():
        todo = epoch()
        steps = math.ceil(len(todo) / schedule.accumulate) * schedule.epochs
        rates = get_cosine_schedule_with_warmup(optimiser, min(schedule.warm_up, steps // 5), steps)
        done, step = _Progress(name, network, optimiser, rates), 0
        for number in range(schedule.epochs):
            network.train()
            todo = epoch() if number else todo
            starts = range(0, len(todo), schedule.accumulate)
            for start in progress(starts, f"{name}, epoch {number + 1} of {schedule.epochs}"):
                if (step := step + 1) <= done.steps:
                    continue
                together, total = range(len(todo))[start : start + schedule.accumulate], 0.0
                for place in distributed.share(together):
                    torch.manual_seed(hash((seed, number, place)) % 2**32)
                    (share := loss(todo[place]) / len(together)).backward()
                    total += share.item()
                total = distributed.add_up(trained, total)
                if step == 1:
                    _check_adapters(network)
                nn.utils.clip_grad_norm_(trained, 1.0)
                optimiser.step()
                rates.step()
                optimiser.zero_grad()
                done.step(total)
            network.eval()
            if number >= done.epochs:
                with torch.no_grad():
                    done.epoch(dev_error() if dev_error else None)
    if done.best:
        restore(network, done.best)


class _Progress:
    """A training phase's progress, which the run folder plots, saves and restores."""

    def __init__(self, name: str, network: nn.Module, *stateful: Any) -> None:
        self._name, self._network, self._stateful = name, network, stateful
        self._run, self._saved_at = run_folder.current.get(), time.monotonic()
        self.steps, self.epochs, self._lowest = 0, 0, math.inf
        self.best: dict[str, Tensor] | None = None
        if saved := self._run and self._run.saved(name):
            self.steps, self.epochs, self._lowest, self.best = saved["progress"]
            restore(network, saved["weights"])
            for one, state in zip(stateful, saved["states"], strict=True):
                one.load_state_dict(state)
            log.info("%s: resuming after step %d", name, self.steps)
        distributed.state().wait_for_everyone()  # all have read it before the first writes it again

    def step(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise RecipeError(f"{self._name}: the loss is not finite. Try a lower learning rate")
        self.steps += 1
        if self._run:
            self._run.plot(f"{self._name}/loss", self.steps, loss)
        if time.monotonic() > self._saved_at + CHECKPOINT_SECONDS:
            self._save()

    def epoch(self, error: float | None) -> None:
        self.epochs += 1
        if error is not None:
            log.info("%s, epoch %d: dev error %.4f", self._name, self.epochs, error)
            if self._run:
                self._run.plot(f"{self._name}/dev error", self.steps, error)
            if error < self._lowest:
                self._lowest, self.best = float(error), own_state(self._network)
        self._save()

    def _save(self) -> None:
        if self._run:
            state = {
                "progress": (self.steps, self.epochs, self._lowest, self.best),
                "weights": own_state(self._network),
                "states": [one.state_dict() for one in self._stateful],
            }
            self._run.save(self._name, state)
        self._saved_at = time.monotonic()


def _check_adapters(network: nn.Module) -> None:
    """Refuse an unused adapter. WavLM's attention reads its weights directly, bypassing one."""
    reached: dict[str, dict[str, bool]] = defaultdict(dict)  # by backbone
    for name, weights in network.named_parameters():
        if "lora_" in name and weights.requires_grad:
            reached[name.partition(".")[0]][name] = weights.grad is not None
    for own in reached.values():
        if len(set(own.values())) > 1:
            layer = min(own, key=own.__getitem__).partition(".lora_")[0]
            raise RecipeError(f"The adapter on {layer} is never used: take it out of `targets`")
