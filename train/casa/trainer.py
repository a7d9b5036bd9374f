"""Trains CASA on examples with audio, with text, or with both."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from engine import scale
from engine.bundle import Bundle, CasaHead, DeliveryScale
from engine.casa.network import CasaNetwork
from engine.casa.script import word_count
from train import metrics
from train.cache import CachedEncoder
from train.casa import calibration, examples, losses
from train.casa.examples import MIN_WORDS, Example
from train.casa.tokens import with_tokens
from train.corpora import jle, speechocean
from train.corpora.errors import CorpusError
from train.fitting import fit
from train.recipe import CasaRecipe, Schedule


def train(recipe: CasaRecipe, seed: int, data: Path, _: Bundle) -> tuple[CasaHead, CasaNetwork]:
    sentences = speechocean.read(data, "train")
    interviews = jle.read(data, "train"), jle.read(data, "dev")
    speakers = sorted({sentence.speaker for sentence in sentences})
    if len(speakers) < 2 or not all(interviews):
        raise CorpusError(f"{data}: expected two speechocean762 speakers, and JLE's train and dev")
    aside = set(speakers[:: round(1 / recipe.dev_share)])
    torch.manual_seed(seed)
    network = CasaNetwork(recipe.model)

    encoder = CachedEncoder(recipe.model.backbone)
    spoken = list(examples.spoken(sentences, encoder, recipe, seed))
    texts, dev_texts = (list(examples.written(split, recipe.model)) for split in interviews)
    texts += examples.shuffled(texts, recipe, seed)
    training = [e for e in spoken if e.speaker not in aside] + with_tokens(texts, network)
    dev = [e for e in spoken if e.speaker in aside] + with_tokens(dev_texts, network)
    return fit_casa(network, training, dev, recipe, seed, ("speechocean762", "NICT JLE")), network


def fit_casa(
    network: CasaNetwork,
    training: Sequence[Example],
    dev: Sequence[Example],
    recipe: CasaRecipe,
    seed: int,
    data: tuple[str, ...],
) -> CasaHead:
    """One-sided examples come first; paired ones, if there are any, then teach the fusion."""
    figures = {}
    for kind in ("audio", "text", "both"):
        own, own_dev = ([e for e in split if e.kind == kind] for split in (training, dev))
        if own:
            torch.manual_seed(seed)
            _fit_kind(network, own, own_dev, recipe, getattr(recipe, kind), seed)
            scores, marks = _scores(network, own_dev), [example.score for example in own_dev]
            figures[f"{kind}_pcc"] = metrics.pcc(scores, marks)
            figures[f"{kind}_rmse"] = metrics.rmse(scores, marks)

    fused = any(example.kind == "both" for example in training)
    judged = [example for example in dev if example.kind == ("both" if fused else "text")]
    marks = [example.score for example in judged]
    words = [word_count(example.passage) for example in judged]
    delivery, baseline = recipe.delivery, recipe.baseline
    if fused:
        # The tolerance loss leaves the acoustic head free within a whole level.
        estimates = _scores(network, [replace(example, passage=()) for example in judged])
        delivery = DeliveryScale(acoustic=calibration.line(estimates, marks))
        baseline = float(np.mean([e.score for e in training if e.kind == "both"]))
    scores = np.clip(_scores(network, judged), scale.MIN_SCORE, scale.MAX_SCORE).tolist()
    return CasaHead(
        data=data,
        dev=metrics.rounded(figures),
        settings=recipe.model,
        fusion="learned" if fused else "mean",
        baseline=baseline,
        ceiling=recipe.ceiling,
        delivery=delivery,
        content=calibration.IDENTITY,
        spread=calibration.spread(scores, marks, words),
        assumed_spread=recipe.assumed_spread,
    )


def _fit_kind(
    network: CasaNetwork,
    training: Sequence[Example],
    dev: Sequence[Example],
    recipe: CasaRecipe,
    schedule: Schedule,
    seed: int,
) -> None:
    random = np.random.default_rng(seed)
    kind, counts = training[0].kind, Counter(example.score for example in training)
    rarity = {
        score: count**-recipe.balance if kind == "text" else 1.0 for score, count in counts.items()
    }
    usual = np.mean([rarity[example.score] for example in training])

    def shown(example: Example) -> Example:
        if example.tokens is None or random.random() >= recipe.prefix_share:
            return example
        # The LLM is causal, so a text's first states are those of its beginning.
        return replace(
            example, tokens=example.tokens[: random.integers(MIN_WORDS, len(example.tokens) + 1)]
        )

    def epoch() -> list[list[Example]]:
        order = [shown(training[place]) for place in random.permutation(len(training))]
        return [order[n : n + schedule.batch] for n in range(0, len(order), schedule.batch)]

    def loss(batch: list[Example]) -> Tensor:
        each = [rarity[e.score] / usual * losses.loss(network, e, recipe) for e in batch]
        return torch.stack(each).mean()

    def dev_error() -> float:
        return metrics.rmse(_scores(network, dev), [example.score for example in dev])

    named = [(name, p) for name, p in network.named_parameters() if p.requires_grad]
    groups: list[dict[str, Any]] = [
        {"params": [p for name, p in named if "lora_" not in name]},
        {"params": [p for name, p in named if "lora_" in name], "lr": recipe.lora_learning_rate},
    ]
    fit(f"CASA on {kind}", network, schedule, epoch, loss, dev_error, groups)


@torch.no_grad()
def _scores(network: CasaNetwork, dev: Sequence[Example]) -> list[float]:
    return [losses.predict(network, example).item() for example in dev]
