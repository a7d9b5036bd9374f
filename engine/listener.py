"""Hears one recording: its words, its sounds, and the frames that delivery is judged from."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from engine.audio import Samples
from engine.bundle import Bundle
from engine.encoder import Encoder, States, stack
from engine.phones.alignment import Placed
from engine.phones.scorer import PhoneScorer
from engine.phones.sounds import Sounds
from engine.recogniser import Recogniser
from engine.refusal import Refusal
from engine.windows import FRAME_RATE, Window, cut

# Whisper's choice of language is not evidence enough: it gave strongly accented English up to 0.94
# as Chinese. But those learners were slow, and people speak their own language at 8 phones a second
# or more. So a window is foreign if English is unlikely and the speech is quick, or if it is beyond
# all doubt.
UNLIKELY_ENGLISH = 0.04
QUICK_PHONES_PER_SECOND = 6.5
MIN_QUICK_PHONES = 25
CERTAIN_LANGUAGE = 0.98
IMPOSSIBLE_ENGLISH = 0.003
# A crowd has phones in it, and Whisper may pick out a word.
BABBLE_DB = 6.0
BABBLE_WORDS = 3


@dataclass(frozen=True)
class Heard:
    words: list[Placed]
    sounds: Sounds
    states: Tensor  # (frames, layers, width), for CASA
    signal_to_noise: float

    @property
    def transcript(self) -> str:
        return " ".join(word.entry.text for word in self.words)


class Listener:
    def __init__(self, bundle: Bundle, scorer: PhoneScorer) -> None:
        self._scorer, self._speech, self._casa = (
            scorer,
            bundle.manifest.speech,
            bundle.casa.settings,
        )
        # Heads that name the same backbone share one pass.
        self._layers: dict[str, set[int]] = defaultdict(set)
        for head in (scorer.settings, self._casa):
            self._layers[head.backbone] |= set(head.layers)
        self._encoders = {name: Encoder(name) for name in {self._speech, *self._layers}}
        self._layers[self._speech].add(self._encoders[self._speech].last_layer)
        self._recogniser = Recogniser(self._encoders[self._speech])

    def listen(self, samples: Samples) -> Heard:
        words: list[Placed] = []
        kept: list[tuple[Window, Sounds, Tensor]] = []
        english_frames = foreign_frames = 0
        for window in cut(samples):
            states = self._encode(window)
            sounds = self._scorer.hear(window, states[self._scorer.settings.backbone])
            if not sounds.phone_count():
                continue
            if self._is_foreign(states[self._speech], sounds):
                # Told to write English, Whisper would translate it, and the learner get the credit.
                foreign_frames += len(sounds)
                continue
            said = self._transcribe(states[self._speech], sounds, words)
            words += [word.shifted(english_frames) for word in said]
            english_frames += len(sounds)
            kept.append((window, sounds, stack(states[self._casa.backbone], self._casa.layers)))
        if foreign_frames > english_frames:
            raise Refusal("not_english")
        if not words:
            raise Refusal("no_speech")
        windows, heard, frames = zip(*kept, strict=True)
        noise = np.average([w.signal_to_noise for w in windows], weights=list(map(len, heard)))
        if noise < BABBLE_DB and len(words) < BABBLE_WORDS:
            raise Refusal("no_speech")
        return Heard(words, Sounds.join(heard), torch.cat(frames), float(noise))

    def _encode(self, window: Window) -> dict[str, States]:
        return {
            name: encoder.encode(window.samples, self._layers[name])
            for name, encoder in self._encoders.items()
        }

    def _is_foreign(self, states: States, sounds: Sounds) -> bool:
        languages = self._recogniser.languages(states)
        needed = max(MIN_QUICK_PHONES, QUICK_PHONES_PER_SECOND * len(sounds) / FRAME_RATE)
        if sounds.phone_count() >= needed:
            return languages["en"] < UNLIKELY_ENGLISH
        return languages["en"] < IMPOSSIBLE_ENGLISH and max(languages.values()) > CERTAIN_LANGUAGE

    def _transcribe(self, states: States, sounds: Sounds, earlier: list[Placed]) -> list[Placed]:
        """Only words that can be found in the sound: Whisper invents some, in noise above all."""
        text = self._recogniser.transcribe(states, " ".join(word.entry.text for word in earlier))
        return [
            word for word in self._scorer.place(self._scorer.look_up(text), sounds) if word.marks
        ]
