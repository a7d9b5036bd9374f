"""Whisper's decoder, reading the shared encoder states."""

from pathlib import Path

import ctranslate2
import numpy as np
import torch
from tokenizers import Tokenizer

from engine import backbones
from engine.encoder import PADDING_FRAMES, Encoder, States
from engine.windows import FRAME_RATE, FRAME_SAMPLES

# Timestamps are left on, though unused: without them Whisper skips whole sentences of hard speech.
PROMPT = ("<|startoftranscript|>", "<|en|>", "<|transcribe|>")
EARLIER_TOKENS = 100  # of the answer so far; worth a point of word error rate
WHISPER_FRAMES = 30 * FRAME_RATE
# The decoder only ever saw 30 s of states. Given a short window's alone, it says them over and
# over; if the states of silence follow, it stops where it should.
SILENCE_FRAMES = 250
MAX_TOKENS_PER_SECOND = 9  # the fastest talkers reach about 7, timestamps included
SPARE_TOKENS = 12


class Recogniser:
    def __init__(self, encoder: Encoder) -> None:
        def convert(source: Path, folder: Path) -> None:
            converter = ctranslate2.converters.TransformersConverter(str(source))
            converter.convert(str(folder), quantization="int8", force=True)
            nothing = np.zeros((WHISPER_FRAMES - PADDING_FRAMES) * FRAME_SAMPLES, np.float32)
            np.save(folder / "silence.npy", encoder.encode(nothing, [self._layer])[self._layer])

        self._layer = encoder.last_layer
        folder = backbones.converted(encoder.backbone, "decoder-1", convert)
        self._silence = np.load(folder / "silence.npy")  # (1500, width)
        self._whisper = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", intra_threads=torch.get_num_threads()
        )
        source = backbones.download(encoder.backbone)
        self._tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        self._first_special = self._tokenizer.get_vocab()["<|endoftext|>"]

    def transcribe(self, window: States, earlier: str = "") -> str:
        """Greedy, and always in English. `earlier` is what the answer has said so far."""
        limit = SPARE_TOKENS + MAX_TOKENS_PER_SECOND * len(window[self._layer]) // FRAME_RATE
        prompt = list(PROMPT)
        if earlier:
            said = self._tokenizer.encode(f" {earlier}", add_special_tokens=False).tokens
            prompt = ["<|startofprev|>", *said[-EARLIER_TOKENS:], *PROMPT]
        tokens = self._decode(window, prompt, limit, ban=0)
        if len(tokens) >= limit:
            # More words than anyone could say: a loop. Learners do repeat themselves, so repeats
            # are banned only now.
            tokens = self._decode(window, list(PROMPT), limit, ban=4)
        words = [token for token in tokens[:limit] if token < self._first_special]
        return str(self._tokenizer.decode(words)).strip()

    def languages(self, window: States) -> dict[str, float]:
        """The probability of each language, by its code."""
        found = self._whisper.detect_language(self._with_silence(window))[0]
        return {token.strip("<|>"): probability for token, probability in found}

    def _decode(self, window: States, prompt: list[str], limit: int, ban: int) -> list[int]:
        (result,) = self._whisper.generate(
            self._with_silence(window),
            [prompt],
            beam_size=1,
            # CTranslate2 generates at most half of this, and no more than is left by the prompt.
            max_length=max(2 * limit, len(prompt) + limit) + 2,
            no_repeat_ngram_size=ban,
        )
        return list(result.sequences_ids[0])

    def _with_silence(self, window: States) -> object:
        states = window[self._layer]
        tail = np.linspace(len(states), WHISPER_FRAMES - 1, SILENCE_FRAMES).astype(int)
        context = np.concatenate([states, self._silence[tail]], dtype=np.float32)
        return ctranslate2.StorageView.from_array(context[None])
