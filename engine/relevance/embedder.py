"""Embed texts, and each of their words, with a small sentence encoder."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from engine.relevance.topics import topic_words
from engine.runtime import backbones

MAX_TOKENS = 256  # the most that MiniLM was trained on
TEXTS_AT_ONCE = 16


@dataclass(frozen=True)
class Embedding:
    """Unit vectors."""

    text: Tensor  # (width,)
    words: Tensor  # (tokens, width), of the words that carry a topic, or the text if none does


class Embedder:
    def __init__(self, backbone: str) -> None:
        source = backbones.download(backbone)
        self._tokenizer = AutoTokenizer.from_pretrained(source)
        self.model = AutoModel.from_pretrained(source, dtype=torch.float32).requires_grad_(False)
        self.width: int = self.model.config.hidden_size
        self._known: dict[str, Embedding] | None = None

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Embed each text only once, inside this block."""
        self._known = {}
        try:
            yield
        finally:
            self._known = None

    @torch.no_grad()
    def __call__(self, texts: Iterable[str]) -> dict[str, Embedding]:
        found = {} if self._known is None else self._known
        distinct = sorted(set(texts) - found.keys(), key=lambda text: (len(text), text))
        while distinct:
            # Of about one length, so that a long answer does not pad its sentences.
            longest = 2 * len(distinct[0]) + 40
            batch = [text for text in distinct[:TEXTS_AT_ONCE] if len(text) <= longest]
            del distinct[: len(batch)]
            wholes, states, spans = self.encode(batch)
            for text, whole, own, places in zip(batch, wholes, states, spans, strict=True):
                topical = [bool(topic_words(text[start:end])) for start, end in places]
                words = own[topical] if any(topical) else whole[None]
                found[text] = Embedding(whole, functional.normalize(words))
        return found

    def encode(self, texts: Sequence[str]) -> tuple[Tensor, Tensor, list[list[list[int]]]]:
        """Return (texts, width), the tokens' states, and where each token is in its text."""
        inputs = self._tokenizer(
            list(texts),
            padding=True,
            truncation=True,
            max_length=MAX_TOKENS,
            split_special_tokens=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        spans = inputs.pop("offset_mapping").tolist()
        states = self.model(**inputs).last_hidden_state  # (texts, tokens, width)
        summed = (states * inputs.attention_mask[..., None]).sum(1)
        return functional.normalize(summed), states, spans
