"""Fit the relevance check's threshold on JLE. Similarity also learns its two linear maps."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.bundle import Bundle, RelevanceHead
from engine.relevance.check import closeness, topic_words, untrained
from engine.relevance.similarity import Similarity
from train import cache, metrics
from train.corpora import jle
from train.fitting import fit
from train.progress import progress
from train.recipe import RelevanceRecipe, Schedule
from train.relevance.evaluation import figures, own_turn
from train.relevance.pairs import QuestionPair, pairs

MIN_ANSWER_WORDS = 10
FOLDS = 4
SHARPNESS = 10.0  # of the softmax over cosines


def train(
    recipe: RelevanceRecipe, seed: int, data: Path, base: Bundle
) -> tuple[RelevanceHead, nn.Module]:
    """Fit on dev and, out of fold, on train: dev has too few pairs for so rare a false alarm."""
    network = untrained(recipe.model, base)
    groups = [pairs(data, "dev"), pairs(data, "train")]
    if isinstance(network, Similarity):
        speakers, embedded = _embedded(network, data, recipe)
        names = sorted(set(speakers))
        folds = [set(names[number::FOLDS]) for number in range(FOLDS)]
        groups = [[pair for pair in groups[1] if pair.speaker in fold] for fold in folds] + groups[
            :1
        ]
        fits = []
        for left_out, group in zip([*folds, set()], groups, strict=True):
            _fit_maps(
                network, embedded[:, [s not in left_out for s in speakers]], recipe.maps, seed
            )
            fits += _closeness(network, group)
    else:
        fits = [fit for group in groups for fit in _closeness(network, group)]
    true = [np.inf if own is None else own for own, _ in fits]
    threshold = math.floor(1e4 * np.quantile(true, recipe.false_alarms, method="lower")) / 1e4
    verdicts = [[None if fit is None else fit >= threshold for fit in both] for both in fits]
    dev = metrics.rounded(figures([pair for group in groups for pair in group], verdicts))
    return RelevanceHead(
        settings=recipe.model, threshold=threshold, data=("NICT JLE",), dev=dev
    ), network


def _closeness(network: nn.Module, cases: Sequence[QuestionPair]) -> list[list[float | None]]:
    return [
        [
            closeness(network, own_turn(question, case.answer))
            for question in (case.question, case.swapped)
        ]
        for case in progress(cases, "Judging")
    ]


def _embedded(network: Similarity, data: Path, recipe: RelevanceRecipe) -> tuple[list[str], Tensor]:
    """Return each turn's speaker, and (2, turns, width) for its question and its answer."""
    turns = [
        (interview.speaker, turn.question, turn.answer)
        for interview in jle.read(data, "train")
        for turn in interview.turns
        if turn.kind != "task" and len(turn.answer.split()) >= MIN_ANSWER_WORDS
        if topic_words(turn.question)
    ]
    speakers, *sides = zip(*turns, strict=True)
    embedded = cache.cached(
        lambda: np.stack([network.embed(s) for s in sides]), recipe.model, turns
    )
    return list(speakers), torch.from_numpy(embedded)


def _fit_maps(network: Similarity, embedded: Tensor, schedule: Schedule, seed: int) -> None:
    """Train the maps to tell a batch's answers apart, starting from the centred cosine."""
    maps = nn.ModuleList([network.question, network.answer])
    for layer, side in zip((network.question, network.answer), embedded, strict=True):
        layer.load_state_dict({"weight": torch.eye(side.shape[1]), "bias": -side.mean(dim=0)})
    random = torch.Generator().manual_seed(seed)

    def loss(batch: Tensor) -> Tensor:
        both = zip(maps, embedded[:, batch], strict=True)
        questions, answers = (functional.normalize(layer(side)) for layer, side in both)
        logits, own = SHARPNESS * questions @ answers.T, torch.arange(len(batch))
        return functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)

    def epoch() -> Sequence[Tensor]:
        return torch.randperm(embedded.shape[1], generator=random).split(schedule.batch)

    fit("Maps", maps, schedule, epoch, loss)
