"""Hears one recording: its words, its sounds, and the frames that delivery is judged from."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from engine.audio import Samples
from engine.bundle import Bundle, CasaSettings, SpeechLlmSettings
from engine.encoder import Encoder, States, stack
from engine.hesitations import is_filler
from engine.phones.scorer import PhoneScorer
from engine.phones.sounds import Sounds
from engine.phones.speech import Recognised, Speech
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
    speech: Speech
    states: Tensor  # (frames, layers, width), for CASA; empty if it has an encoder of its own
    signal_to_noise: float
    samples: Samples  # a SpeechLLM hears these, or the next
    speech_llm_states: Tensor
    windows: tuple[Window, ...] = ()  # those that were kept

    @property
    def transcript(self) -> str:
        return " ".join(word.entry.text for word in self._words)

    @property
    def certainties(self) -> list[float]:
        """Whisper's log probability for each word of the transcript."""
        return [word.written.certainty for word in self._words]

    @property
    def _words(self) -> list[Recognised]:
        return [word for word in self.speech.words if not is_filler(word.entry.text)]


class Listener:
    def __init__(
        self,
        bundle: Bundle,
        scorer: PhoneScorer,
        encoder: type[Encoder] = Encoder,
        recogniser: type[Recogniser] = Recogniser,
    ) -> None:
        self._scorer, self._speech = scorer, bundle.manifest.speech
        casa = bundle.casa.settings if bundle.manifest.casa else None
        self._casa = None if casa and casa.has_own_encoder else casa
        self._speech_llm = bundle.speechllm.settings if bundle.speechllm else None
        # Heads that name the same backbone share one pass.
        self._layers: dict[str, set[int]] = defaultdict(set)
        for head in (scorer.settings, self._casa, self._speech_llm):
            if head and head.layers:
                self._layers[head.backbone] |= set(head.layers)
        self._encoders = {name: encoder(name) for name in {self._speech, *self._layers}}
        self._layers[self._speech].add(self._encoders[self._speech].last_layer)
        self._recogniser = recogniser(self._encoders[self._speech])

    def listen(self, samples: Samples) -> Heard:
        words: list[str] = []
        kept: list[tuple[Window, Speech, Tensor, Tensor]] = []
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
            written = self._recogniser.transcribe(states[self._speech], " ".join(words))
            speech = self._scorer.match(sounds, written)
            words += [word.entry.text for word in speech.words]
            english_frames += len(sounds)
            kept.append(
                (window, speech, _stack(states, self._casa), _stack(states, self._speech_llm))
            )
        if foreign_frames > english_frames:
            raise Refusal("not_english")
        if all(map(is_filler, words)):
            raise Refusal("no_speech")
        windows, heard, delivery, speech_llm = zip(*kept, strict=True)
        lengths = [len(window.frames) for window in windows]
        noise = np.average([window.signal_to_noise for window in windows], weights=lengths)
        if noise < BABBLE_DB and len(words) < BABBLE_WORDS:
            raise Refusal("no_speech")
        return Heard(
            Speech.join(heard),
            torch.cat(delivery),
            float(noise),
            samples,
            torch.cat(speech_llm),
            windows,
        )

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


def _stack(states: dict[str, States], head: CasaSettings | SpeechLlmSettings | None) -> Tensor:
    return stack(states[head.backbone], head.layers) if head and head.layers else torch.empty(0)
