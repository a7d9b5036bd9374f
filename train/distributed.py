"""Share training among the processes that the launcher started, on one machine or several."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cache
from typing import TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import gather_object, reduce
from torch import Tensor

from engine.runtime import devices
from train.progress import progress

T = TypeVar("T")
R = TypeVar("R")
TIMEOUT = timedelta(hours=24)  # one process may still be transcribing its share


@cache
def state() -> PartialState:
    """Join the other processes. This gives each its own GPU, so call it before a model loads."""
    return PartialState(cpu=not devices.has_gpu(), timeout=TIMEOUT)


def share(items: Sequence[T]) -> Sequence[T]:
    return items[state().process_index :: state().num_processes]


def mapped(work: Callable[[T], R], items: Sequence[T], doing: str | None = None) -> list[R]:
    """Map `work` over the items. Each process does its share, and all get every result in order."""
    own = share(range(len(items)))
    done = [(n, work(items[n])) for n in (progress(own, doing) if doing and own else own)]
    return [result for _, result in sorted(gather_object(done), key=lambda pair: pair[0])]


def add_up(parameters: Sequence[Tensor], loss: float) -> float:
    """Sum the gradients and the loss over the processes. A gradient that none has stays None."""
    if state().num_processes == 1:
        return loss
    gradients = [torch.zeros_like(p) if p.grad is None else p.grad for p in parameters]
    extra = gradients[0].new_tensor([loss, *(p.grad is not None for p in parameters)])
    flat = torch.cat([*(gradient.flatten() for gradient in gradients), extra]).to(state().device)
    *sums, extra = reduce(flat, "sum").split([*(p.numel() for p in parameters), len(extra)])
    for parameter, summed, had in zip(parameters, sums, extra[1:].tolist(), strict=True):
        parameter.grad = summed.view_as(parameter).to(parameter.device) if had else None
    return extra[0].item()
