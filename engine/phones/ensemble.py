"""Average the raters' scores for a run of words, and calibrate them to the experts' scales."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from engine.marks import scale
from engine.phones.alignment import AlignedWord
from engine.phones.features import phrase_features, phrases
from engine.phones.network import Ratings
from engine.phones.speech import AlignedSpeech

PHRASES_AT_ONCE = 32


@dataclass(frozen=True)
class WordRating:
    """The ensemble's scores for one word and its phones."""

    word: AlignedWord
    score: float
    poor: float  # these two as in `Ratings`
    stress: float
    phones: Sequence[float]
    instead: NDArray[np.float32]  # these two as in `PhraseFeatures`
    lead: Sequence[float]


@dataclass(frozen=True)
class RaterEnsemble:
    raters: Sequence[nn.Module]
    calibration: dict[str, tuple[float, float]]

    @torch.inference_mode()
    def rate(
        self, words: Sequence[AlignedWord], speech: AlignedSpeech, *, read: bool
    ) -> tuple[list[WordRating], dict[str, float]]:
        """Rate each word, and the whole by aspect. Give at least one word, and all with spans."""
        spans = list(phrases(words, speech.sounds))
        word_ratings, sentences, sizes = [], [], []
        for start in range(0, len(spans), PHRASES_AT_ONCE):
            batch = spans[start : start + PHRASES_AT_ONCE]
            features = [
                phrase_features(words[own], speech, pause, read=read) for own, pause in batch
            ]
            ratings = Ratings.mean_of(self.raters, features)
            if not read:
                # Whisper may have misheard or not: a word's score lies between the two cases.
                trusting = Ratings.mean_of(self.raters, [e.as_if_read() for e in features])
                ratings = ratings._replace(words=(ratings.words + trusting.words) / 2)
            sentences += ratings.sentence.tolist()
            sizes += [len(phrase.phones) for phrase in features]
            for row, ((own, _), phrase) in enumerate(zip(batch, features, strict=True)):
                phones = self._calibrated("phone", ratings.phones[row, : len(phrase.phones)])
                scores = self._calibrated("word", ratings.words[row])
                word_ratings += [
                    WordRating(
                        word,
                        float(scores[n]),
                        float(ratings.poor[row, n]),
                        float(ratings.stress[row, n]),
                        phones[phrase.words == n].tolist(),
                        phrase.instead[phrase.words == n].numpy(),
                        phrase.lead[phrase.words == n].tolist(),
                    )
                    for n, word in enumerate(words[own])
                ]
        means = torch.tensor(np.average(sentences, axis=0, weights=sizes))
        whole = zip(scale.ASPECTS, means, strict=True)
        return word_ratings, {aspect: float(self._calibrated(aspect, raw)) for aspect, raw in whole}

    def _calibrated(self, aspect: str, raw: Tensor) -> Tensor:
        slope, intercept = self.calibration[aspect]
        top = scale.MAX_PHONE if aspect == "phone" else scale.MAX_WORD
        return (slope * raw + intercept).clip(0, 1) * top
