"""Scores and labels for every sound and word of an answer, and for the answer as a whole."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from engine import scale, weights
from engine.bundle import Bundle
from engine.encoder import States, encoder_width, stack
from engine.phones import lexicon
from engine.phones.alignment import Placed, Span, align
from engine.phones.evidence import gather
from engine.phones.lexicon import Entry, unstressed
from engine.phones.network import SENTENCE_ASPECTS, PhoneNetwork, Ratings
from engine.phones.sounds import Sounds
from engine.result import Issue, Phone, Rating, Word
from engine.windows import FRAME_RATE, Window

# The raters learned from single sentences, so a long answer is rated in pieces of that size.
MAX_PHRASE_WORDS = 12
MIN_PHRASE_WORDS = 3
PHRASES_AT_ONCE = 32
BREAKS = tuple(".?!,;:")


@dataclass(frozen=True)
class Pronounced:
    words: tuple[Word, ...]
    accuracy: Rating
    fluency: Rating | None  # these two are None if no word of the text was said
    prosody: Rating | None


class PhoneScorer:
    def __init__(self, bundle: Bundle) -> None:
        self._head = bundle.phones
        self.settings = self._head.settings
        self._network = PhoneNetwork(self.settings, encoder_width(self.settings.backbone))
        weights.load(self._network, bundle.weights("phones"))
        lexicon.dictionary()  # read now, while nobody is waiting

    def look_up(self, text: str) -> list[Entry]:
        return lexicon.look_up(text, self._network.speller.guess)

    @torch.inference_mode()
    def hear(self, window: Window, states: States) -> Sounds:
        features = self._network.projection(stack(states, self.settings.layers))
        log_probs = self._network.recogniser(features[None])[0]
        return Sounds(
            features.numpy(), log_probs.numpy(), window.frames, window.loudness, window.sounding
        )

    def place(self, entries: Sequence[Entry], sounds: Sounds) -> list[Placed]:
        return align(entries, sounds.log_probs, sounds.spoken, self.settings.skip_cost)

    def score(self, placed: Sequence[Placed], sounds: Sounds) -> Pronounced:
        phrases = list(_phrases([word for word in placed if word.marks], sounds))
        said: list[Word] = []
        sentences = []
        for start in range(0, len(phrases), PHRASES_AT_ONCE):
            batch = phrases[start : start + PHRASES_AT_ONCE]
            ratings = self._rate(batch, sounds)
            sentences += ratings.sentence.tolist()
            for row, (phrase, _) in enumerate(batch):
                phones = iter(self._calibrated("phone", ratings.phones[row].numpy()))
                scores = self._calibrated("word", ratings.words[row].numpy())
                said += [
                    self._word(word, score, phones, sounds)
                    for word, score in zip(phrase, scores, strict=False)
                ]
        remaining = iter(said)
        words = tuple(next(remaining) if word.marks else _unsaid(word.entry) for word in placed)
        if not said:
            return Pronounced(words, _rating(0), None, None)
        sizes = [sum(len(word.phones) for word in phrase) for phrase, _ in phrases]
        means = np.average(sentences, axis=0, weights=sizes)
        accuracy, fluency, prosody = map(self._calibrated, SENTENCE_ASPECTS, means)
        share_said = len(said) / sum(word.score is not None for word in words)
        return Pronounced(words, _rating(accuracy * share_said), _rating(fluency), _rating(prosody))

    @torch.inference_mode()
    def _rate(self, phrases: Sequence[tuple[list[Placed], float]], sounds: Sounds) -> Ratings:
        evidence = [gather(words, sounds, pause) for words, pause in phrases]
        opinions = [rater(evidence) for rater in self._network.raters]
        return Ratings(*(torch.stack(part).mean(dim=0) for part in zip(*opinions, strict=True)))

    def _calibrated(self, aspect: str, raw: NDArray[np.float32]) -> NDArray[np.float64]:
        slope, intercept = self._head.calibration[aspect]
        top = scale.MAX_PHONE if aspect == "phone" else scale.MAX_WORD
        return np.asarray(np.clip(slope * raw.astype(float) + intercept, 0, 1) * top)

    def _word(self, word: Placed, score: float, scores: Iterator[float], sounds: Sounds) -> Word:
        phones = []
        for name, span in zip(word.phones, word.spans, strict=True):
            start, end = _seconds(span, sounds)
            phones.append(_phone(name, next(scores)).but(start=start, end=end))
        score = round(float(score), 2)
        # Where the pronunciation was guessed, the mistake may well be ours.
        flagged = score < self._head.flag_below and not word.entry.guessed
        issue: Issue | None = "mispronounced" if flagged else None
        return Word(
            text=word.entry.text,
            start=phones[0].start,
            end=phones[-1].end,
            score=score,
            label=scale.label(score, scale.WORD_STEPS),
            issue=issue,
            phones=tuple(phones),
            guessed=word.entry.guessed,
        )


def _phrases(words: list[Placed], sounds: Sounds) -> Iterator[tuple[list[Placed], float]]:
    """Each phrase with the hesitation before it. A pause at a comma or full stop is none."""

    def pause(place: int) -> float:
        before, after = words[place - 1].spans[-1], words[place].spans[0]
        return _seconds(after, sounds)[0] - _seconds(before, sounds)[1]

    def mark(place: int) -> str:
        return words[place - 1].entry.text.rstrip("\"'”’)")[-1:]

    def fitness(place: int) -> float:
        return 4 * (mark(place) in BREAKS[:3]) + 2 * (mark(place) in BREAKS) + min(pause(place), 1)

    start = 0
    while start < len(words):
        last = min(start + MAX_PHRASE_WORDS, len(words) - MIN_PHRASE_WORDS)
        places = range(start + MIN_PHRASE_WORDS, last + 1)
        end = next((place for place in places if mark(place) in BREAKS[:3]), len(words))
        if end - start > MAX_PHRASE_WORDS:
            end = max(reversed(places), key=fitness)
        yield words[start:end], pause(start) if start and mark(start) not in BREAKS else 0.0
        start = end


def _seconds(span: Span, sounds: Sounds) -> tuple[float, float]:
    first, last = sounds.frames[[span[0], span[1] - 1]].tolist()
    return first / FRAME_RATE, (last + 1) / FRAME_RATE


def timed(placed: Sequence[Placed], sounds: Sounds) -> list[Word]:
    """Words that were said, with their times and no scores."""
    times = (_seconds((word.spans[0][0], word.spans[-1][1]), sounds) for word in placed)
    return [
        Word(text=word.entry.text, start=start, end=end)
        for word, (start, end) in zip(placed, times, strict=True)
    ]


def _phone(name: str, score: float) -> Phone:
    score, stress = round(float(score), 2), int(name[-1]) if name[-1].isdigit() else None
    label = scale.label(score, scale.PHONE_STEPS)
    return Phone(phone=unstressed(name), stress=stress, score=score, label=label)


def _unsaid(entry: Entry) -> Word:
    if not entry.pronunciations:
        return Word(text=entry.text)
    phones = (_phone(name, 0) for name in entry.pronunciations[0])
    return Word(
        text=entry.text,
        score=0,
        label="Worst",
        issue="omitted",
        phones=tuple(phones),
        guessed=entry.guessed,
    )


def _rating(score: float | NDArray[np.float64]) -> Rating:
    rounded = round(float(score), 2)
    return Rating(score=rounded, label=scale.label(rounded, scale.SENTENCE_STEPS))
