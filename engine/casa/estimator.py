"""From an attempt's speech and words to its score, the two sides of it, and its range."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from engine import scale, weights
from engine.bundle import Bundle, DeliveryScale, Knots, Spread
from engine.casa.network import Acoustics, CasaNetwork, Prompt
from engine.casa.script import Passage, Turn, passages, word_count
from engine.result import Contribution
from engine.timing import Timing
from engine.windows import FRAME_RATE

PASSAGES_AT_ONCE = 4
FULL_ANSWER_WORDS = 100


@dataclass(frozen=True)
class Estimate:
    content: float
    range: tuple[float, float]
    delivery: float | None = None  # these four need audio
    score: float | None = None
    level: str | None = None
    contribution: Contribution | None = None


class Estimator:
    def __init__(self, bundle: Bundle) -> None:
        self._head = bundle.casa
        self.settings = self._head.settings
        self._network = CasaNetwork(self.settings)
        weights.load(self._network, bundle.weights("casa"))

    @torch.inference_mode()
    def estimate(
        self, part: int, turns: Sequence[Turn], audio: Sequence[Tensor], timing: Timing
    ) -> Estimate:
        """`audio` has each recorded answer's (frames, layers, width), and may be empty."""
        head, texts = self._head, passages(turns, self.settings)
        content = scale.on_scale(along(head.content, self._read(texts, None)))
        words = max(map(word_count, texts))
        if not audio:
            return Estimate(content, _range(content, half_width(head.spread, content, words)))

        acoustics = self.listen(part, audio, timing)
        delivery = delivery_level(acoustics.estimate.item(), timing, head.delivery)
        if head.fusion == "learned":
            score = scale.on_scale(self._read(texts, acoustics))
            alone = (self._read([()], acoustics), content)
            width = half_width(head.spread, score, words)
        else:
            score = scale.on_scale((delivery + content) / 2)
            alone = ((delivery + head.baseline) / 2, (content + head.baseline) / 2)
            # Delivery's error could not be measured; it is taken to be content's, and independent.
            width = half_width(head.spread, score, words) / math.sqrt(2)
        return Estimate(
            content,
            _range(score, math.hypot(width, head.assumed_spread)),
            delivery,
            score,
            scale.level(score, head.ceiling),
            shapley(head.baseline, *alone, score),
        )

    @torch.inference_mode()
    def listen(self, part: int, audio: Sequence[Tensor], timing: Timing) -> Acoustics:
        most = self.settings.stretch_seconds * FRAME_RATE
        return self._network.listen(stretches(audio, most), part, timing)

    def _read(self, texts: Sequence[Passage], acoustics: Acoustics | None) -> float:
        prompts = [Prompt(acoustics, passage) for passage in texts]
        starts = range(0, len(prompts), PASSAGES_AT_ONCE)
        scores = [self._network(prompts[n : n + PASSAGES_AT_ONCE]) for n in starts]
        return torch.cat(scores).mean().item()


def stretches(answers: Sequence[Tensor], most: int) -> list[list[Tensor]]:
    """Every frame, in equal stretches of at most `most`, each still divided by answer."""
    ends = np.cumsum([len(answer) for answer in answers])
    edges = np.linspace(0, ends[-1], math.ceil(ends[-1] / most) + 1).astype(int)
    return [
        [
            answer[max(low - (end - len(answer)), 0) : high - (end - len(answer))]
            for answer, end in zip(answers, ends, strict=True)
            if end > low and end - len(answer) < high
        ]
        for low, high in pairwise(edges)
    ]


def delivery_level(acoustic: float, timing: Timing, anchors: DeliveryScale) -> float:
    rate = along(anchors.rate, timing.words_per_second)
    pauses = along(anchors.pauses, timing.silence_ratio)
    flow = pauses + anchors.rate_share * (rate - pauses)
    heard = along(anchors.acoustic, acoustic)
    level = heard + anchors.timing_weight * (flow - heard)
    if anchors.max_over_timing is not None:
        level = min(level, flow + anchors.max_over_timing)
    return scale.on_scale(level)


def shapley(
    baseline: float, delivery_alone: float, content_alone: float, both: float
) -> Contribution:
    """Each side's gain, averaged over the two orders in which the sides can be added."""
    baseline = round(baseline, 2)
    delivery = round((delivery_alone - baseline + both - content_alone) / 2, 2)
    return Contribution(
        baseline=baseline, delivery=delivery, content=round(both - baseline - delivery, 2)
    )


def along(knots: Knots, x: float) -> float:
    return float(np.interp(x, [knot[0] for knot in knots], [knot[1] for knot in knots]))


def half_width(spread: Spread, score: float, words: int) -> float:
    return float((spread.base + spread.slope * score) * (FULL_ANSWER_WORDS / words) ** spread.power)


def _range(score: float, width: float) -> tuple[float, float]:
    return scale.on_scale(score - width), scale.on_scale(score + width)
