"""Scores and labels for every sound and word of an answer, and for the answer as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch

from engine.audio.windows import Window
from engine.bundle import Bundle, PhoneHead
from engine.marks import scale
from engine.phones import lexicon, verdicts
from engine.phones.alignment import Placed
from engine.phones.lexicon import Entry
from engine.phones.miscues import Cue, follow
from engine.phones.network import PhoneNetwork
from engine.phones.panel import Opinion, Panel
from engine.phones.sounds import Sounds
from engine.phones.speech import Speech, spread
from engine.phones.verdicts import with_plain_slip
from engine.result import Rating, Word
from engine.runtime import weights
from engine.text.words import is_filler
from engine.whisper.encoder import States, encoder_width, stack
from engine.whisper.recogniser import Written

CLEARLY_SAID = 6.5  # Good: below this, the other word is Whisper's guess at a garbled one
EVERYONE = slice(None)


@dataclass(frozen=True)
class Pronounced:
    words: tuple[Word, ...]
    accuracy: Rating | None = None
    fluency: Rating | None = None  # these two are None if no word of the text was said
    prosody: Rating | None = None

    @property
    def of_the_text(self) -> tuple[Word, ...]:
        return tuple(word for word in self.words if word.issue != "inserted")


class PhoneScorer:
    def __init__(self, head: PhoneHead, network: PhoneNetwork, judges: slice = EVERYONE) -> None:
        self._head = head
        self.settings, self._thresholds = head.settings, head.thresholds
        self._network = network
        self._panel = Panel([*network.raters[judges], *network.checkers[judges]], head.calibration)
        lexicon.dictionary()  # read now, while nobody is waiting

    @classmethod
    def load(cls, bundle: Bundle) -> Self:
        settings = bundle.phones.settings
        network = PhoneNetwork(settings, encoder_width(settings.backbone))
        weights.load(network, bundle.weights("phones"))
        return cls(bundle.phones, network)

    def blind_to(self, fold: int) -> Self:
        """With only the rater and checker that never saw that fold's speakers."""
        return type(self)(self._head, self._network, slice(fold, fold + 1))

    def look_up(self, text: str) -> list[Entry]:
        return lexicon.look_up(text, self._network.speller.guess)

    @torch.inference_mode()
    def hear(self, window: Window, states: States) -> Sounds:
        features = self._network.projection(stack(states, self.settings.layers))
        log_probs = self._network.recogniser(features[None])[0]
        return Sounds.of(window, features.numpy(), log_probs.numpy())

    def match(self, sounds: Sounds, transcript: Sequence[Written]) -> Speech:
        return Speech.of(sounds, transcript, self._network.speller.guess, self.settings.skip_cost)

    def score_spoken(self, speech: Speech) -> Pronounced:
        """With no text: against the words that Whisper wrote."""
        said = [word for word in speech.words if not is_filler(word.entry.text)]
        if not said:
            return Pronounced(())
        opinions, whole = self._panel.rate(said, speech, read=False)
        words = (verdicts.judged(o, speech.sounds, self._thresholds, read=False) for o in opinions)
        return Pronounced(tuple(words), *map(_rating, whole.values()))

    def score_read(self, entries: Sequence[Entry], speech: Speech) -> Pronounced:
        cues = follow(entries, speech, self.settings.skip_cost)
        if not any(cue.word.marks and not cue.added for cue in cues):
            return Pronounced(tuple(verdicts.unsaid(entry) for entry in entries), _rating(0))
        opinions, whole = self._rate([cue.word for cue in cues], speech)
        words = [self._word(cue, o, speech) for cue, o in zip(cues, opinions, strict=True)]

        # Where another word may have been said, rate that one in its place. If it was said clearly,
        # its neighbours are judged beside it, and so lose nothing by it.
        others = {
            n: cue.instead
            for n, cue in enumerate(cues)
            if cue.instead
            and (cue.plainly or words[n].issue)
            and not verdicts.is_one_slip(words[n])
        }
        if others:
            as_said, said_whole = self._rate(
                [others.get(n, c.word) for n, c in enumerate(cues)], speech
            )
            clear = {
                n: opinion
                for n in others
                if (opinion := as_said[n]) and (cues[n].plainly or opinion.score >= CLEARLY_SAID)
            }
            for n, cue in enumerate(cues if clear else []):
                if n in clear:
                    by = verdicts.timed(clear[n].word, speech.sounds)
                    words[n] = verdicts.replaced(words[n], by)
                elif n not in others:
                    words[n] = self._word(cue, as_said[n], speech)
            whole = said_whole if clear else whole
        whole["accuracy"] *= verdicts.faithfulness(words)
        return Pronounced(tuple(words), *map(_rating, whole.values()))

    def _rate(
        self, words: Sequence[Placed], speech: Speech
    ) -> tuple[list[Opinion | None], dict[str, float]]:
        """A word that was not said gets no opinion."""
        said = spread([word for word in words if word.marks], speech.sounds)
        opinions, whole = self._panel.rate(said, speech, read=True)
        each = iter(opinions)
        return [next(each) if word.marks else None for word in words], whole

    def _word(self, cue: Cue, opinion: Opinion | None, speech: Speech) -> Word:
        if opinion is None:
            return verdicts.unsaid(cue.word.entry)
        if cue.added:
            return verdicts.inserted(opinion.word, speech.sounds)
        word = verdicts.judged(opinion, speech.sounds, self._thresholds, read=True)
        return with_plain_slip(word, opinion, speech)


def _rating(score: float) -> Rating:
    rounded = round(score, 2)
    return Rating(score=rounded, label=scale.label(rounded, scale.SENTENCE_STEPS))
