"""The phone head's layers: a projection, a phone recogniser, raters, checkers and a speller."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from engine.formats.heads import PhoneSettings
from engine.marks import scale
from engine.phones.features import BY_CLASS, MEASURES, PHRASE_MEASURES, PhraseFeatures
from engine.text.arpabet import BLANK, CLASSES, CONSONANTS, VOWELS, Pronunciation

CHECKER_WEIGHT = 0.25  # against a rater's 1: they cannot hear the voice


class Projection(nn.Module):
    """The principal components of several Whisper layers together."""

    mean: Tensor
    basis: Tensor

    def __init__(self, width: int, components: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("basis", torch.zeros(width, components))

    @staticmethod
    def level(states: Tensor) -> Tensor:
        """Normalise each layer, since a few frames are enormous, and flatten the layers."""
        return functional.layer_norm(states.float(), states.shape[-1:]).flatten(1)

    def forward(self, states: Tensor) -> Tensor:
        return ((self.level(states) - self.mean) @ self.basis).half()  # (frames, components)


class PhoneRecogniser(nn.Module):
    """CTC over phones. It sees a quarter of a second, too little to learn what usually follows."""

    def __init__(self, components: int, width: int) -> None:
        super().__init__()
        self.inlet = nn.Linear(components, width)
        self.mixers = nn.ModuleList(
            nn.Conv2d(width, width, (5, 1), padding=(2, 0), groups=width) for _ in range(3)
        )
        self.layers = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.GELU()) for _ in range(3)
        )
        self.outlet = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, CLASSES))

    def forward(self, features: Tensor) -> Tensor:
        x = self.inlet(features.float())  # (batch, frames, width)
        for mixer, layer in zip(self.mixers, self.layers, strict=True):
            # As a channels-last image: several times faster on a CPU than Conv1d.
            x = x + layer(mixer(x[:, :, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1)[:, :, 0])
        return functional.log_softmax(self.outlet(x), dim=-1)  # (batch, frames, classes)


class Ratings(NamedTuple):
    """A rater's outputs, each from 0 to 1, padded to the longest phrase."""

    phones: Tensor  # (phrases, phones)
    words: Tensor  # (phrases, words)
    sentence: Tensor  # (phrases, aspects)
    poor: Tensor  # (phrases, words) the chance that experts would give 6 or less
    stress: Tensor  # (phrases, words) the chance of wrong stress

    @classmethod
    def mean_of(cls, raters: Sequence[nn.Module], phrases: Sequence[PhraseFeatures]) -> Self:
        """Average the raters and checkers. A checker weighs less in the sentence's scores."""
        each = [rater(phrases) for rater in raters]
        mean = cls(*(torch.stack(level).mean(dim=0) for level in zip(*each, strict=True)))
        weights = torch.tensor([CHECKER_WEIGHT if isinstance(j, Checker) else 1.0 for j in raters])
        sentence = (
            torch.stack([ratings.sentence for ratings in each], dim=-1) @ weights / weights.sum()
        )
        return mean._replace(sentence=sentence)


class Rater(nn.Module):
    """Score phones in their context, words from their phones, and the phrase from them all."""

    def __init__(self, components: int, width: int) -> None:
        super().__init__()
        self.sound = nn.Sequential(nn.Dropout(0.3), nn.Linear(components, width))
        self.voice = nn.Sequential(nn.Dropout(0.3), nn.Linear(components, width))
        self.measures = nn.Linear(MEASURES, width)
        self.phone = nn.Embedding(CLASSES, 2 * width)
        self.stress = nn.Embedding(4, width)
        nn.init.normal_(self.phone.weight, std=0.3)
        nn.init.zeros_(self.stress.weight)
        self.mix = nn.Sequential(nn.GELU(), nn.Dropout(0.1), nn.Linear(2 * width, width), nn.GELU())
        self.ahead = nn.GRU(width, width // 2, batch_first=True)
        self.back = nn.GRU(width, width // 2, batch_first=True)
        self.phone_score = _score(3 * width, width, 1)
        self.word_score = _score(5 * width, width, 3)
        self.sentence_score = _score(3 * width + PHRASE_MEASURES, width, len(scale.ASPECTS))

    def forward(self, phrases: Sequence[PhraseFeatures]) -> Ratings:
        batch = partial(_batch, phrases)
        word_of = batch("words", -1)  # (phrases, phones)
        real = (word_of >= 0)[..., None]
        gate, shift = self.phone(batch("phones")).chunk(2, dim=-1)
        sound = self.sound(batch("pooled")) * (1 + gate) + self.stress(batch("stress"))
        local = self.mix(torch.cat([sound, self.measures(batch("measures")) + shift], dim=-1))

        # Each phrase is reversed within its own length, so that padding never reaches a phone.
        turned = (real.sum(1) - 1 - torch.arange(word_of.shape[1])) % word_of.shape[1]
        rows = torch.arange(len(phrases))[:, None]
        backwards = self.back(local[rows, turned])[0][rows, turned]
        phones = torch.cat([local, self.ahead(local)[0], backwards], dim=-1) * real
        whole = phones.sum(1) / real.sum(1)  # (phrases, 2 x width)
        voice = torch.tanh(self.voice(batch("phrase_pooled")))
        overall = (voice + whole[:, : voice.shape[1]])[:, None]

        mean, peak = _by_word(phones, word_of, "mean"), _by_word(phones, word_of, "amax").relu()

        def beside_overall(x: Tensor) -> Tensor:
            return torch.cat([x, overall.expand(-1, x.shape[1], -1)], dim=-1)

        words = self.word_score(beside_overall(torch.cat([mean, peak], dim=-1)))
        return Ratings(
            self.phone_score(beside_overall(phones))[..., 0],
            words[..., 0],
            self.sentence_score(torch.cat([whole, voice, batch("phrase_measures")], dim=-1)),
            1 - words[..., 1],
            1 - words[..., 2],
        )


class Checker(nn.Module):
    """A rater that sees only the measures, and not the encoder's states.

    Shown the frames of so few speakers, a rater learns whose voice tends to be wrong. This cannot,
    so their errors differ: together they gained 0.025 in PCC on dev.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        each = MEASURES - BY_CLASS
        whole = each + PHRASE_MEASURES
        self.phone = nn.Embedding(CLASSES, 16)
        self.phone_score = _deep_score(16 + 5 * each + whole, width, 1)
        self.word_score = _deep_score(5 * each + whole, width, 3)
        self.sentence_score = _deep_score(each + whole, width, len(scale.ASPECTS))

    def forward(self, phrases: Sequence[PhraseFeatures]) -> Ratings:
        batch = partial(_batch, phrases)
        word_of, each = batch("words", -1), batch("measures")[..., BY_CLASS:]
        mean, low, high = (_by_word(each, word_of, way) for way in ("mean", "amin", "amax"))
        average = each.sum(1) / (word_of >= 0).sum(1, keepdim=True)
        whole = torch.cat([average, batch("phrase_measures")], dim=-1)

        def in_context(x: Tensor, *more: Tensor) -> Tensor:
            padded, phrase = (
                functional.pad(x, (0, 0, 1, 1)),
                whole[:, None].expand(-1, x.shape[1], -1),
            )
            return torch.cat([x, padded[:, :-2], padded[:, 2:], phrase, *more], dim=-1)

        own_word = torch.arange(len(phrases))[:, None], word_of
        phones = in_context(each, mean[own_word], low[own_word], self.phone(batch("phones")))
        words = self.word_score(in_context(mean, low, high))
        lows = low.sum(1) / (word_of.amax(1, keepdim=True) + 1)
        return Ratings(
            self.phone_score(phones)[..., 0],
            words[..., 0],
            self.sentence_score(torch.cat([whole, lows], dim=-1)),
            1 - words[..., 1],
            1 - words[..., 2],
        )


class Speller(nn.Module):
    """A grapheme-to-phoneme model for unknown words: CTC, with room for two phones a letter."""

    LETTERS = " '" + ascii_lowercase
    PHONES = ("", *CONSONANTS, *(vowel + stress for vowel in VOWELS for stress in "012"))

    def __init__(self, width: int = 112) -> None:
        super().__init__()
        self.letters = nn.Embedding(len(self.LETTERS), 48)
        self.context = nn.GRU(48, width, num_layers=2, bidirectional=True, batch_first=True)
        self.outlet = nn.Linear(2 * width, 2 * len(self.PHONES))

    def forward(self, words: Sequence[str]) -> Tensor:
        """The words must be of one length."""
        letters = torch.tensor([[self.LETTERS.index(c) for c in word] for word in words])
        slots = self.outlet(self.context(self.letters(letters))[0])
        return functional.log_softmax(slots.view(len(words), -1, len(self.PHONES)), dim=-1)

    @torch.inference_mode()
    def guess(self, word: str) -> Pronunciation:
        best = self([word])[0].argmax(dim=-1).tolist()
        return tuple(self.PHONES[number] for number, _ in groupby(best) if number != BLANK)


class PhoneNetwork(nn.Module):
    def __init__(self, settings: PhoneSettings, encoder_width: int) -> None:
        super().__init__()
        self.projection = Projection(len(settings.layers) * encoder_width, settings.components)
        self.recogniser = PhoneRecogniser(settings.components, settings.recogniser_width)
        self.raters = nn.ModuleList(
            Rater(settings.components, settings.rater_width) for _ in range(settings.raters)
        )
        self.checkers = nn.ModuleList(
            Checker(settings.checker_width) for _ in self.raters if settings.checker_width
        )
        self.speller = Speller()


def _batch(phrases: Sequence[PhraseFeatures], name: str, padding: int = 0) -> Tensor:
    return pad_sequence([getattr(phrase, name) for phrase in phrases], True, padding)


def _by_word(phones: Tensor, word_of: Tensor, reduce: str) -> Tensor:
    """Pool (phrases, phones, width) by word. Padding is word -1, and stays zero."""
    words = phones.new_zeros(len(phones), int(word_of.max()) + 2, phones.shape[2])
    places = (word_of + 1)[..., None].expand_as(phones)
    return words.scatter_reduce(1, places, phones, reduce, include_self=False)[:, 1:]


def _deep_score(inputs: int, width: int, outputs: int) -> nn.Module:
    inlet = nn.Sequential(nn.Dropout(0.1), nn.Linear(inputs, width), nn.GELU())
    return nn.Sequential(inlet, _score(width, width, outputs))


def _score(inputs: int, width: int, outputs: int) -> nn.Module:
    last = nn.Linear(width, outputs)
    nn.init.constant_(last.bias, 2.0)  # most speech is rated well
    return nn.Sequential(nn.Dropout(0.1), nn.Linear(inputs, width), nn.GELU(), last, nn.Sigmoid())
