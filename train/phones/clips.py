"""The phone head's examples: single sentences, cut from the encoded takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise

import numpy as np
import torch

from engine.audio import SAMPLE_RATE
from engine.encoder import Encoder, stack
from engine.phones.lexicon import Entry, Guess, look_up
from engine.phones.network import Projection
from engine.phones.sounds import Sounds
from engine.windows import FRAME_RATE, cut
from train import augment, takes
from train.corpora.speechocean import RatedWord, Sentence
from train.progress import progress
from train.recipe import PhoneRecipe
from train.takes import Take

PCA_FRAMES = 60_000
NOISE_SECONDS = 4


@dataclass(frozen=True)
class Clip:
    sentence: Sentence
    entries: list[Entry]  # one for each rated word
    sounds: Sounds  # with no log probabilities yet
    true_pace: bool
    as_recorded: bool


def training_takes(corpus: Sequence[Sentence], recipe: PhoneRecipe, seed: int) -> Iterator[Take]:
    """The corpus as recorded comes first."""
    yield from takes.alone(corpus)
    for copy in range(recipe.varied_copies):
        yield from takes.joined(corpus, seed + copy)
    texts = [sentence.text for sentence in corpus]
    for number, (voice, count) in enumerate(recipe.voices.items()):
        yield from takes.native(voice, texts, count, seed + number)
    random = np.random.default_rng(seed)
    for _ in range(recipe.noises):
        samples = augment.not_speech(NOISE_SECONDS * SAMPLE_RATE, random)
        yield Take(samples, [Sentence("noise", (), 0, 0, 0, 0)], [0, NOISE_SECONDS * FRAME_RATE])


def fit_projection(
    projection: Projection,
    corpus: Sequence[Sentence],
    encoder: Encoder,
    layers: Sequence[int],
    seed: int,
) -> None:
    some = chain(takes.alone(corpus[::4]), islice(takes.joined(corpus, seed), 0, None, 4))
    windows = (
        window for take in progress(some, "Principal components") for window in cut(take.samples)
    )
    frames = torch.cat([stack(encoder.encode(w.samples, layers), layers)[::3] for w in windows])
    frames = Projection.level(frames[:: 1 + len(frames) // PCA_FRAMES])
    projection.mean[:], spread = frames.mean(dim=0), frames.std(dim=0)
    variances, directions = torch.linalg.eigh(((frames - projection.mean) / spread).T.cov())
    count = projection.basis.shape[1]
    variances, directions = variances[-count:], directions[:, -count:]
    # Half whitened: small components get a hearing, and the total variance is one a component.
    gains = variances**-0.25 / variances.sqrt().mean().sqrt()
    projection.basis[:] = directions * gains / spread[:, None]


def clips_of(
    take: Take, encoder: Encoder, layers: Sequence[int], projection: Projection, guess: Guess
) -> Iterator[Clip]:
    windows = cut(take.samples)
    if not windows:
        return
    features = torch.cat(
        [projection(stack(encoder.encode(w.samples, layers), layers)) for w in windows]
    )
    frames, loudness, sounding = (
        np.concatenate([getattr(window, name) for window in windows])
        for name in ("frames", "loudness", "sounding")
    )
    bounds = pairwise(np.searchsorted(frames, take.bounds))
    for sentence, (start, end) in zip(take.sentences, bounds, strict=True):
        entries = [entry_for(word, guess) for word in sentence.words]
        own = slice(start, end)
        unheard = np.empty(0, np.float32)
        sounds = Sounds(features[own].numpy(), unheard, frames[own], loudness[own], sounding[own])
        if end - start > 2 * sum(len(word.phones) for word in sentence.words):
            as_recorded = len(take.sentences) == 1 and sentence.audio is not None
            yield Clip(sentence, entries, sounds, take.true_pace, as_recorded)


def entry_for(word: RatedWord, guess: Guess) -> Entry:
    (entry,) = look_up(word.text, guess)
    return entry if entry.pronunciations else replace(entry, pronunciations=(word.phones,))
