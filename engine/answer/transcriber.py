"""Hears one recording: its words, its sounds, and the frames that delivery is judged from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from engine.audio.quality import Quality
from engine.audio.samples import Samples
from engine.audio.windows import FRAME_RATE, Window, cut
from engine.bundle import Bundle, CasaSettings, SpeechLlmSettings
from engine.errors import Refusal
from engine.phones.frames import PhoneFrames
from engine.phones.scorer import PhoneScorer
from engine.phones.speech import AlignedSpeech, RecognisedWord
from engine.text.words import is_filler
from engine.whisper.encoder import Encoder, States, stack
from engine.whisper.recogniser import Recogniser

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
NO_STATES = torch.empty(0)


@dataclass(frozen=True)
class TranscribedWindow:
    """One window, heard. The fields are as in `Transcription`."""

    window: Window
    speech: AlignedSpeech | None = None  # None if there is none in English
    states: Tensor = NO_STATES
    speech_llm_states: Tensor = NO_STATES
    foreign: bool = False


@dataclass(frozen=True)
class Transcription:
    speech: AlignedSpeech
    states: Tensor  # (frames, layers, width), for CASA; empty if it has an encoder of its own
    quality: Quality
    samples: Samples  # a SpeechLLM hears these, or the next
    speech_llm_states: Tensor
    windows: tuple[Window, ...] = ()  # those that were kept

    @property
    def transcript(self) -> str:
        return " ".join(word.entry.text for word in self._words)

    @property
    def certainties(self) -> list[float]:
        """Whisper's log probability for each word of the transcript."""
        return [word.decoded.certainty for word in self._words]

    @property
    def _words(self) -> list[RecognisedWord]:
        return [word for word in self.speech.words if not is_filler(word.entry.text)]


class Transcriber:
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

    def listen(self, samples: Samples, ahead: Sequence[TranscribedWindow] = ()) -> Transcription:
        """`ahead` was heard while the recording was being made. It saves time, and nothing else."""
        every = list(self.pieces(cut(samples), ahead))
        kept = [piece for piece in every if piece.speech]
        speeches = [piece.speech for piece in kept if piece.speech]
        words = [word.entry.text for speech in speeches for word in speech.words]
        lengths = [len(piece.window.frames) for piece in kept]
        if sum(len(piece.window.frames) for piece in every if piece.foreign) > sum(lengths):
            raise Refusal("not_english")
        if all(map(is_filler, words)):
            raise Refusal("no_speech")
        quality = Quality.of(samples, [piece.window for piece in kept])
        if quality.signal_to_noise < BABBLE_DB and len(words) < BABBLE_WORDS:
            raise Refusal("no_speech")
        return Transcription(
            AlignedSpeech.join(speeches),
            torch.cat([piece.states for piece in kept]),
            quality,
            samples,
            torch.cat([piece.speech_llm_states for piece in kept]),
            tuple(piece.window for piece in kept),
        )

    def pieces(
        self, windows: Iterable[Window], ahead: Sequence[TranscribedWindow]
    ) -> Iterator[TranscribedWindow]:
        """Each depends on the words before it, so `ahead` serves up to its first difference."""
        words: list[str] = []
        known = iter(ahead)
        for window in windows:
            piece = next(known, None)
            if not (piece and piece.window.is_same(window)):
                piece, known = self._hear(window, " ".join(words)), iter(())
            words += [word.entry.text for word in piece.speech.words] if piece.speech else []
            yield piece

    def _hear(self, window: Window, earlier: str) -> TranscribedWindow:
        states = self._encode(window)
        sounds = self._scorer.recognise_phones(window, states[self._scorer.settings.backbone])
        if not sounds.phone_count():
            return TranscribedWindow(window)
        if self._is_foreign(states[self._speech], sounds):
            # Told to write English, Whisper would translate it, and the learner get the credit.
            return TranscribedWindow(window, foreign=True)
        written = self._recogniser.transcribe(states[self._speech], earlier)
        speech = self._scorer.align_transcript(sounds, written)
        return TranscribedWindow(
            window, speech, _stack(states, self._casa), _stack(states, self._speech_llm)
        )

    def _encode(self, window: Window) -> dict[str, States]:
        return {
            name: encoder.encode(window.samples, self._layers[name])
            for name, encoder in self._encoders.items()
        }

    def _is_foreign(self, states: States, sounds: PhoneFrames) -> bool:
        languages = self._recogniser.languages(states)
        needed = max(MIN_QUICK_PHONES, QUICK_PHONES_PER_SECOND * len(sounds) / FRAME_RATE)
        if sounds.phone_count() >= needed:
            return languages["en"] < UNLIKELY_ENGLISH
        return languages["en"] < IMPOSSIBLE_ENGLISH and max(languages.values()) > CERTAIN_LANGUAGE


def _stack(states: dict[str, States], head: CasaSettings | SpeechLlmSettings | None) -> Tensor:
    return stack(states[head.backbone], head.layers) if head and head.layers else NO_STATES
