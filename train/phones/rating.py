"""Training the raters on the experts' scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from engine import scale
from engine.phones.alignment import align
from engine.phones.evidence import Evidence, gather
from engine.phones.network import SENTENCE_ASPECTS, Rater
from engine.phones.sounds import Sounds
from train.fitting import batches, fit
from train.phones.clips import Clip
from train.phones.matching import expert_scores
from train.recipe import Schedule

# Phones, words, sentence.
LOSS_WEIGHTS = (1.5, 1.0, 1.0)


@dataclass(frozen=True)
class Rated:
    """A phrase with the experts' scores, each from 0 to 1, and NaN where there is none."""

    clip: Clip
    evidence: Evidence
    marks: tuple[Tensor, Tensor, Tensor]  # in the order of `Ratings`


def rated(clip: Clip, sounds: Sounds, skip_cost: float) -> Rated | None:
    placed = align(clip.entries, sounds.log_probs, sounds.spoken, skip_cost)
    said = [pair for pair in zip(placed, clip.sentence.words, strict=True) if pair[0].marks]
    if not said:
        return None
    phones = [score for word, expert in said for score in expert_scores(word.phones, expert)]
    sentence = [getattr(clip.sentence, aspect) for aspect in SENTENCE_ASPECTS]
    if not clip.true_pace:
        sentence[1:] = math.nan, math.nan
    marks = (
        torch.tensor(phones) / scale.MAX_PHONE,
        torch.tensor([expert.accuracy for _, expert in said]) / scale.MAX_WORD,
        torch.tensor(sentence) / scale.MAX_SENTENCE,
    )
    return Rated(clip, gather([word for word, _ in said], sounds), marks)


def train_rater(
    name: str, rater: Rater, phrases: Sequence[Rated], schedule: Schedule, seed: int
) -> None:
    random = np.random.default_rng(seed)

    def loss(batch: list[Rated]) -> Tensor:
        total = torch.zeros(())
        for level, scores in enumerate(rater([phrase.evidence for phrase in batch])):
            marks = pad_sequence([phrase.marks[level] for phrase in batch], True, math.nan)
            known = ~marks.isnan()
            errors = (scores[known] - marks[known]) ** 2
            total = total + LOSS_WEIGHTS[level] * errors.sum() / max(len(errors), 1)
        return 10 * total

    def epoch() -> list[list[Rated]]:
        return batches(phrases, schedule.batch, lambda phrase: len(phrase.marks[0]), random)

    fit(name, rater, schedule, epoch, loss)


@torch.no_grad()
def scores_and_marks(
    rater: Rater, phrases: Sequence[Rated]
) -> dict[str, list[tuple[float, float]]]:
    pairs: dict[str, list[tuple[float, float]]] = {
        a: [] for a in ("phone", "word", *SENTENCE_ASPECTS)
    }
    if not phrases:
        return pairs
    ratings = rater([phrase.evidence for phrase in phrases])
    for row, phrase in enumerate(phrases):
        phones, words, sentence = (
            list(zip(scores[row].tolist(), marks.tolist(), strict=False))
            for scores, marks in zip(ratings, phrase.marks, strict=True)
        )
        pairs["phone"] += [pair for pair in phones if not math.isnan(pair[1])]
        pairs["word"] += words
        for aspect, pair in zip(SENTENCE_ASPECTS, sentence, strict=True):
            pairs[aspect].append(pair)
    return pairs
