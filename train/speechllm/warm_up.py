"""Train the compact model's projector alone, which takes a minute where the LLM takes many."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from engine.marks.scale import ASPECTS, LABELS
from engine.speechllm.excerpt import TIMING, Excerpt
from engine.speechllm.projector import Projector
from engine.text.arpabet import BLANK
from train.fitting import batches, fit
from train.recipe import Schedule

UNKNOWN = -100  # what torch's losses ignore
GOOD = LABELS.index("Good")


def warm_up(
    projector: Projector,
    examples: Sequence[tuple[Excerpt, Sequence[str | None]]],
    schedule: Schedule,
    seed: int,
) -> None:
    """Train the projector. Each example has a label, or None, for each row."""
    random = np.random.default_rng(seed)
    numbered = [
        (excerpt, torch.tensor([LABELS.index(m) if m in LABELS else UNKNOWN for m in marks]))
        for excerpt, marks in examples
    ]

    def loss(batch: list[tuple[Excerpt, Tensor]]) -> Tensor:
        excerpts = [excerpt for excerpt, _ in batch]
        features, phones = projector.inputs(excerpts)
        marks = pad_sequence([marks for _, marks in batch], True, UNKNOWN).to(phones.device)
        logits, whole = projector.guess(projector(excerpts)), len(ASPECTS)
        parts, part_marks = logits[:, whole:], marks[:, whole:]
        # Knowing each phone when it is said well is most of knowing when it is not.
        known = (phones > BLANK) & ((part_marks >= GOOD) | (part_marks == UNKNOWN))
        named = projector.identity(projector.sound(features[known][:, :-TIMING]))
        return (
            functional.cross_entropy(named, phones[known])
            + _ordinal(logits[:, :whole].flatten(0, 1), marks[:, :whole].flatten())
            + _ordinal(parts[phones == BLANK], part_marks[phones == BLANK])
            + _ordinal(parts[phones > BLANK], part_marks[phones > BLANK])
        )

    def epoch() -> list[list[tuple[Excerpt, Tensor]]]:
        return batches(numbered, schedule.batch, lambda example: len(example[1]), random)

    fit("Projector", projector, schedule, epoch, loss)


def _ordinal(logits: Tensor, marks: Tensor) -> Tensor:
    """Add cross-entropy and the squared distance on the scale of labels."""
    logits, marks = logits[marks != UNKNOWN], marks[marks != UNKNOWN]
    expected = logits.softmax(dim=-1) @ torch.arange(5.0, device=logits.device)
    errors = functional.cross_entropy(logits, marks, reduction="none") + (expected - marks) ** 2
    return errors.sum() / max(len(marks), 1)
