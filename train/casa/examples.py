"""CASA's training examples. One may have audio, text, or both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress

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


def spoken(
    sentences: Sequence[Sentence], encoder: Encoder, recipe: CasaRecipe, seed: int
) -> Iterator[Example]:
    """A speaker's sentences as answers: as recorded one by one, and joined and varied."""
    layers = recipe.model.layers

    def frames(take: takes.Take) -> list[Tensor]:
        return [stack(encoder.encode(w.samples, layers), layers) for w in cut(take.samples)]

    def example(group: Sequence[Sentence], windows: list[Tensor]) -> Example:
        rating = np.mean([(sentence.fluency + sentence.total) / 2 for sentence in group])
        score = along(recipe.rating_to_level, float(rating))
        return Example(group[0].speaker, score, audio=(torch.cat(windows),))

    for group in progress(
        takes.groups(sentences, SENTENCES_PER_SHORT_ANSWER, np.random.default_rng(seed)), "Encoding"
    ):
        if windows := [window for take in takes.alone(group) for window in frames(take)]:
            yield example(group, windows)
    varied = chain.from_iterable(
        takes.joined(sentences, seed + copy) for copy in range(recipe.varied_copies)
    )
    for take in progress(varied, "Encoding varied copies"):
        if windows := frames(take):
            yield example(take.sentences, windows)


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
