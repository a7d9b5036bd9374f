"""CASA's training examples. One may have audio, text, or both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import torch
from torch import Tensor

from engine.bundle import CasaSettings
from engine.casa.estimator import along
from engine.casa.own_words import own_words
from engine.casa.script import Passage, Turn, passages, word_count
from engine.encoder import Encoder, stack
from engine.timing import Timing
from engine.windows import cut
from train import takes
from train.corpora.jle import Interview
from train.corpora.speechocean import Sentence
from train.progress import progress
from train.recipe import CasaRecipe

MIN_WORDS = 15
SENTENCES_PER_SHORT_ANSWER = 4


@dataclass(frozen=True)
class Example:
    speaker: str
    score: float
    part: int | None = None
    audio: tuple[Tensor, ...] = ()  # each answer's (frames, layers, encoder width)
    timing: Timing = field(default_factory=Timing)
    passage: Passage = ()
    tokens: Tensor | None = None  # a frozen LLM's states for the passage alone

    @property
    def kind(self) -> str:
        return "text" if not self.audio else "both" if self.passage else "audio"


def as_recorded(
    sentences: Sequence[Sentence], size: int, encoder: Encoder, layers: Sequence[int], seed: int
) -> Iterator[tuple[list[Sentence], Tensor]]:
    """Groups of a speaker's sentences, each encoded alone, with their frames end to end."""
    for group in progress(takes.groups(sentences, size, np.random.default_rng(seed)), "Encoding"):
        if windows := [w for take in takes.alone(group) for w in _frames(take, encoder, layers)]:
            yield group, torch.cat(windows)


def rating(sentences: Sequence[Sentence]) -> float:
    """What delivery is trained on, from 0 to 10."""
    return float(np.mean([(sentence.fluency + sentence.total) / 2 for sentence in sentences]))


def spoken(
    sentences: Sequence[Sentence], encoder: Encoder, recipe: CasaRecipe, seed: int
) -> Iterator[Example]:
    """A speaker's sentences as answers: short ones as recorded, and long ones varied."""
    layers = recipe.model.layers

    def example(group: Sequence[Sentence], frames: Tensor) -> Example:
        score = along(recipe.rating_to_level, rating(group))
        return Example(group[0].speaker, score, audio=(frames,))

    for group, frames in as_recorded(sentences, SENTENCES_PER_SHORT_ANSWER, encoder, layers, seed):
        yield example(group, frames)
    for copy in range(recipe.varied_copies):
        for take in progress(takes.joined(sentences, seed + copy), "Encoding a varied copy"):
            if windows := _frames(take, encoder, layers):
                yield example(take.sentences, torch.cat(windows))


def written(interviews: Sequence[Interview], settings: CasaSettings) -> Iterator[Example]:
    """The start of each section. Natives are few, so all of theirs is used."""
    for interview in interviews:
        for section in interview.sections:
            words = section.split()
            own = tuple(compress(words, own_words([words], [])[0]))
            found = passages([Turn("", own)], settings)
            for passage in found if interview.native else found[:1]:
                if word_count(passage) >= MIN_WORDS:
                    yield Example(interview.speaker, interview.score, passage=passage)


def shuffled(texts: Sequence[Example], recipe: CasaRecipe, seed: int) -> Iterator[Example]:
    """Word salad, mostly from good speakers, so that rare words alone earn nothing."""
    random = np.random.default_rng(seed)
    chances = np.array([text.score for text in texts]) ** 2
    count = round(recipe.shuffled_share * len(texts))
    for place in random.choice(len(texts), count, replace=False, p=chances / chances.sum()):
        mixed = tuple(
            replace(turn, words=tuple(random.permutation(turn.words).tolist()))
            for turn in texts[place].passage
        )
        yield replace(texts[place], score=recipe.shuffled_score, passage=mixed)


def _frames(take: takes.Take, encoder: Encoder, layers: Sequence[int]) -> list[Tensor]:
    return [stack(encoder.encode(window.samples, layers), layers) for window in cut(take.samples)]
