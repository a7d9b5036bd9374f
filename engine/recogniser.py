"""Whisper's decoder, reading the shared encoder states."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import ctranslate2
import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer

from engine import adapters, backbones
from engine.encoder import PADDING_FRAMES, Encoder, States
from engine.transcript import Written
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
CHOICES = 24  # the likeliest tokens that are kept at each step

# (steps, 2, CHOICES): each step's likeliest tokens, the one written first, and their probabilities.
Steps = NDArray[np.float32]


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
        source = backbones.download(encoder.backbone)
        self._tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
        self._first_special = self._tokenizer.get_vocab()["<|endoftext|>"]
        if not (adapters.device().type == "cuda" and self._works_on_cuda(folder)):
            self._whisper = ctranslate2.models.Whisper(
                str(folder), compute_type="int8", intra_threads=torch.get_num_threads()
            )

    def transcribe(self, window: States, earlier: str = "") -> list[Written]:
        """Greedy, and always in English. `earlier` is what the answer has said so far."""
        limit = SPARE_TOKENS + MAX_TOKENS_PER_SECOND * len(window[self._layer]) // FRAME_RATE
        prompt = list(PROMPT)
        if earlier:
            said = self._tokenizer.encode(f" {earlier}", add_special_tokens=False).tokens
            prompt = ["<|startofprev|>", *said[-EARLIER_TOKENS:], *PROMPT]
        steps = self._decode(window, prompt, limit, ban=0)
        if len(steps) >= limit:
            # More words than anyone could say: a loop. Learners do repeat themselves, so repeats
            # are banned only now.
            steps = self._decode(window, list(PROMPT), limit, ban=4)[:limit]
        steps = steps[steps[:, 0, 0] < self._first_special]
        starts = [n for n, step in enumerate(steps) if self._text(step[0, :1])[:1].isspace()]
        return [word for tokens in np.split(steps, starts) for word in self._written(tokens)]

    def languages(self, window: States) -> dict[str, float]:
        """The probability of each language, by its code."""
        found = self._whisper.detect_language(self._with_silence(window))[0]
        return {token.strip("<|>"): probability for token, probability in found}

    def _works_on_cuda(self, folder: Path) -> bool:
        """CTranslate2 may need another CUDA than torch's, and finds out only when it runs."""
        try:
            self._whisper = ctranslate2.models.Whisper(
                str(folder),
                "cuda",
                device_index=torch.cuda.current_device(),
                compute_type="int8_float32",
            )
            Recogniser._decode(self, {self._layer: self._silence[:FRAME_RATE]}, list(PROMPT), 2, 0)
        except (RuntimeError, ValueError) as error:
            logging.getLogger("oracy").warning("Whisper's decoder stays on the CPU: %s", error)
            return False
        return True

    def _decode(self, window: States, prompt: list[str], limit: int, ban: int) -> Steps:
        (result,) = self._whisper.generate(
            self._with_silence(window),
            [prompt],
            beam_size=1,
            # CTranslate2 generates at most half of this, and no more than is left by the prompt.
            max_length=max(2 * limit, len(prompt) + limit) + 2,
            no_repeat_ngram_size=ban,
            return_logits_vocab=True,
        )
        tokens = result.sequences_ids[0]
        steps = np.zeros((len(tokens), 2, CHOICES), np.float32)
        for step, token, logits in zip(steps, tokens, result.logits[0], strict=False):
            here = logits if logits.device == "cpu" else logits.to_device(ctranslate2.Device.cpu)
            best = torch.from_numpy(np.asarray(here).ravel()).softmax(dim=0).topk(CHOICES)
            step[:] = best.indices.numpy(), best.values.numpy()
            step[0, 0] = token  # they differ only in a tie
        return steps

    def _written(self, steps: Steps) -> Iterator[Written]:
        """One word, unless its tokens hold a line break or nothing at all."""
        choices: list[dict[str, float]] = []
        for tokens, chances in steps:
            choices.append(defaultdict(float))
            for token, chance in zip(tokens, chances.tolist(), strict=True):
                choices[-1][self._text(token[None]).strip().lower()] += chance
        lettered = [c for c in choices if any(map(str.isalnum, next(iter(c))))] or choices
        certainty = sum(math.log(next(iter(choice.values()))) for choice in lettered)
        for text in self._text(steps[:, 0, 0]).split():
            yield Written(text, certainty, dict(lettered[0]))

    def _text(self, tokens: NDArray[np.float32]) -> str:
        return str(self._tokenizer.decode(tokens.astype(int).tolist()))

    def _with_silence(self, window: States) -> object:
        states = window[self._layer]
        tail = np.linspace(len(states), WHISPER_FRAMES - 1, SILENCE_FRAMES).astype(int)
        context = np.concatenate([states, self._silence[tail]], dtype=np.float32)
        return ctranslate2.StorageView.from_array(context[None])
