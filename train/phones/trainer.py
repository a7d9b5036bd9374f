"""Trains the phone head, from speechocean762 to calibrated raters.

Speakers are split into folds. Raters learn from recognisers that never heard the speaker, as in
use. Each rater leaves one fold out, and its scores there are the dev set.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray

from engine import scale
from engine.bundle import PhoneHead
from engine.encoder import encoder_width
from engine.phones.network import PhoneNetwork, PhoneRecogniser, Rater
from train import cache, metrics
from train.corpora import speechocean
from train.corpora.errors import CorpusError
from train.phones import clips as clipping
from train.phones import rating, recognition
from train.phones.clips import Clip
from train.phones.misreadings import misread
from train.phones.rating import Rated
from train.progress import progress
from train.recipe import PhoneRecipe

POOR_WORD = 6  # and under, by the experts


def train(recipe: PhoneRecipe, seed: int, data: Path) -> tuple[PhoneHead, PhoneNetwork]:
    corpus = speechocean.read(data, "train")
    settings = recipe.model
    speakers = sorted({sentence.speaker for sentence in corpus})
    if not 2 <= settings.raters <= len(speakers):
        raise CorpusError(f"{data}: {len(speakers)} speakers cannot make {settings.raters} folds")
    folds = [set(speakers[number :: settings.raters]) for number in range(settings.raters)]
    torch.manual_seed(seed)
    network = PhoneNetwork(settings, encoder_width(settings.backbone))

    clips = _clips(network, corpus, recipe, seed)
    phrases = _out_of_fold(network, clips, folds, recipe, seed)
    pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for number, fold in enumerate(folds):
        rater = cast(Rater, network.raters[number])
        torch.manual_seed(seed + number)
        others = [phrase for phrase in phrases if phrase.clip.sentence.speaker not in fold]
        rating.train_rater(f"Rater {number + 1}", rater, others, recipe.rater, seed + number)
        own = [p for p in phrases if p.clip.sentence.speaker in fold and p.clip.as_recorded]
        for aspect, found in rating.scores_and_marks(rater, own).items():
            pairs[aspect] += found
    return _calibrated({name: np.array(found).T for name, found in pairs.items()}, recipe), network


def _clips(
    network: PhoneNetwork, corpus: Sequence[speechocean.Sentence], recipe: PhoneRecipe, seed: int
) -> list[Clip]:
    settings, speller, projection = recipe.model, network.speller, network.projection
    encoder = cache.CachedEncoder(settings.backbone)
    spell = partial(recognition.train_speller, speller, recipe.speller, seed)
    cache.trained(speller, spell, "speller", recipe.speller, seed)
    project = partial(clipping.fit_projection, projection, corpus, encoder, settings.layers, seed)
    key = (settings.backbone, settings.layers, settings.components, corpus, seed)
    cache.trained(projection, project, "projection", *key)
    return [
        clip
        for take in progress(clipping.training_takes(corpus, recipe, seed), "Encoding")
        for clip in clipping.clips_of(take, encoder, settings.layers, projection, speller.guess)
    ]


def _out_of_fold(
    network: PhoneNetwork, clips: list[Clip], folds: list[set[str]], recipe: PhoneRecipe, seed: int
) -> list[Rated]:
    """Also trains the recogniser that is served, on everybody."""
    settings = recipe.model
    heard = cache.digest(*(clip.sounds.features[0].tobytes() for clip in clips))

    def recogniser_without(fold: set[str], name: str) -> PhoneRecogniser:
        torch.manual_seed(seed)
        recogniser = PhoneRecogniser(settings.components, settings.recogniser_width)
        others = [clip for clip in clips if clip.sentence.speaker not in fold]
        fit = partial(
            recognition.train_recogniser, name, recogniser, others, recipe.recogniser, seed
        )
        cache.trained(recogniser, fit, heard, sorted(fold), recogniser, recipe.recogniser, seed)
        return recogniser

    # Each synthetic voice is a speaker too, and joins a fold.
    voices = list(recipe.voices)
    folds = [fold | set(voices[number :: len(folds)]) for number, fold in enumerate(folds)]
    phrases, random = [], np.random.default_rng(seed)
    for number, fold in enumerate(folds, 1):
        recogniser = recogniser_without(fold, f"Recogniser {number}")
        own = [clip for clip in clips if clip.sentence.speaker in fold]
        for clip in progress(own, "Aligning"):
            sounds = recognition.heard_by(recogniser, clip)
            synthetic = clip.sentence.speaker in voices
            copies = 2 if synthetic else int(random.random() < recipe.misread_share)
            lenders = (own[random.integers(len(own))] for _ in range(copies))
            for version in [clip, *(misread(clip, other, random) for other in lenders)]:
                phrase = rating.rated(version, sounds, settings.skip_cost)
                phrases += [phrase] if phrase else []
    network.recogniser = recogniser_without(set(), "Served recogniser")
    return phrases


def _calibrated(dev: dict[str, NDArray[np.float64]], recipe: PhoneRecipe) -> PhoneHead:
    """`dev` has the raters' scores and the experts', (2, count), for each aspect."""
    lines = {aspect: np.polyfit(pair[0], pair[1], 1).round(4) for aspect, pair in dev.items()}
    scores = {aspect: np.polyval(lines[aspect], dev[aspect][0]).clip(0, 1) for aspect in dev}
    figures = {f"{aspect}_pcc": metrics.pcc(scores[aspect], dev[aspect][1]) for aspect in dev}
    figures["phone_mse"] = metrics.mse(scores["phone"], dev["phone"][1]) * scale.MAX_PHONE**2

    words = scores["word"] * scale.MAX_WORD
    poor = dev["word"][1] * scale.MAX_WORD < POOR_WORD + 0.5
    # A flagged word is never labelled above Average.
    thresholds = np.arange(0.5, scale.WORD_STEPS[2] + 0.01, 0.1).round(1)
    precise = [
        t
        for t in thresholds
        if (words < t).any() and poor[words < t].mean() >= recipe.flag_precision
    ]
    flag_below = float(max(precise, default=0))
    if precise:
        figures["flag_precision"] = float(poor[words < flag_below].mean())
        figures["flag_recall"] = float((words[poor] < flag_below).mean())
    return PhoneHead(
        data=("speechocean762", "CMUdict", *(f"Piper {voice}" for voice in recipe.voices)),
        dev=metrics.rounded(figures),
        settings=recipe.model,
        calibration={aspect: (line[0], line[1]) for aspect, line in lines.items()},
        flag_below=flag_below,
    )
