"""Train the phone head, from speechocean762 to calibrated raters.

Speakers are split into folds. Raters learn from recognisers that never heard the speaker, as in
use. Each rater and checker leaves one fold out, and their scores there are the dev set.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from engine.bundle import Bundle
from engine.formats.heads import PhoneHead
from engine.phones.lexicon import GuessPhones
from engine.phones.network import PhoneNetwork, PhoneRecogniser, Ratings
from engine.phones.speech import AlignedSpeech
from engine.whisper.encoder import encoder_width
from train import cache
from train.corpora import speechocean
from train.corpora.errors import CorpusError
from train.phones import clips as clipping
from train.phones import rating, recognition
from train.phones.calibration import calibrated
from train.phones.clips import SentenceClip
from train.phones.examples import RaterExample, RaterExampleBuilder
from train.phones.misreadings import MisreadingGenerator
from train.progress import progress
from train.recipe import PhoneRecipe


def train(recipe: PhoneRecipe, seed: int, data: Path, _: Bundle) -> tuple[PhoneHead, PhoneNetwork]:
    corpus = speechocean.read(data, "train")
    settings = recipe.model
    folds = speechocean.folds(corpus, settings.raters)
    if len(folds) < 2 or not all(folds):
        speakers = sum(map(len, folds))
        raise CorpusError(f"{data}: {speakers} speakers cannot make {settings.raters} folds")
    torch.manual_seed(seed)
    network = PhoneNetwork(settings, encoder_width(settings.backbone))

    clips = _clips(network, corpus, recipe, seed)
    examples: list[RaterExample] = []
    for number, fold in enumerate(folds):
        # Each synthetic voice is a speaker too, and joins a fold.
        held_out_speakers = fold | set(list(recipe.voices)[number :: len(folds)])
        recogniser = _recogniser(f"Recogniser {number + 1}", clips, held_out_speakers, recipe, seed)
        own = [clip for clip in clips if clip.sentence.speaker in held_out_speakers]
        examples += _examples(own, recogniser, network.speller.guess, recipe, seed + number)
    network.recogniser = _recogniser("Served recogniser", clips, set(), recipe, seed)

    dev: list[tuple[RaterExample, Ratings]] = []
    for number, fold in enumerate(folds):
        pair = [network.raters[number], *list(network.checkers)[number : number + 1]]
        torch.manual_seed(seed + number)
        others = [example for example in examples if example.speaker not in fold]
        for rater in pair:
            name = f"{type(rater).__name__} {number + 1}"
            rating.train_rater(name, rater, others, recipe.rater, seed + number)
        held_out = [example for example in examples if example.speaker in fold]
        dev += zip(held_out, rating.rate(pair, held_out), strict=True)
    return calibrated(dev, recipe), network


def _clips(
    network: PhoneNetwork, corpus: Sequence[speechocean.Sentence], recipe: PhoneRecipe, seed: int
) -> list[SentenceClip]:
    settings, speller, projection = recipe.model, network.speller, network.projection
    encoder = cache.CachedEncoder(settings.backbone)
    spell = partial(recognition.train_speller, speller, recipe.speller, seed)
    cache.trained(speller, spell, "speller", recipe.speller, seed)
    project = partial(clipping.fit_projection, projection, corpus, encoder, settings.layers, seed)
    key = (settings.backbone, settings.layers, settings.components, corpus, seed)
    cache.trained(projection, project, "projection", *key)
    recordings = progress(clipping.training_recordings(corpus, recipe, seed), "Encoding")
    return list(clipping.clips_of(recordings, encoder, settings.layers, projection))


def _recogniser(
    name: str,
    clips: Sequence[SentenceClip],
    held_out_speakers: set[str],
    recipe: PhoneRecipe,
    seed: int,
) -> PhoneRecogniser:
    torch.manual_seed(seed)
    recogniser = PhoneRecogniser(recipe.model.components, recipe.model.recogniser_width)
    examples = [
        recognition.example(c) for c in clips if c.sentence.speaker not in held_out_speakers
    ]
    training_set = cache.digest(
        *((features[0].tolist(), said.tolist()) for features, said in examples)
    )
    fit = partial(recognition.train_recogniser, name, recogniser, examples, recipe.recogniser, seed)
    cache.trained(recogniser, fit, training_set, recogniser, recipe.recogniser, seed)
    return recogniser


def _examples(
    clips: Sequence[SentenceClip],
    recogniser: PhoneRecogniser,
    guess: GuessPhones,
    recipe: PhoneRecipe,
    seed: int,
) -> Iterator[RaterExample]:
    random, skip_cost = np.random.default_rng(seed), recipe.model.skip_cost
    real = [clip.sentence for clip in clips if clip.sentence.audio]
    misreadings = MisreadingGenerator(real, recipe.model.backbone, random)
    for clip in progress(clips, "Aligning"):
        speech = AlignedSpeech.of(
            recognition.recognise(recogniser, clip), clip.transcript, guess, skip_cost
        )
        builder = RaterExampleBuilder(clip, speech, guess, skip_cost)
        yield from builder.true_text(spoken=clip.as_recorded or random.random() < 0.4)
        if random.random() < recipe.misread_share:
            yield from builder.changed_text(misreadings.misread(clip.sentence))
