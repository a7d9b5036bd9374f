"""Embed texts, and each of their words, with a small sentence encoder."""

from collections.abc import Iterable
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
    words: Tensor  # (tokens, width), of the words that carry a topic, or of all if none does


class Embedder:
    def __init__(self, backbone: str) -> None:
        source = backbones.download(backbone)
        self.backbone = backbone
        self._tokenizer = AutoTokenizer.from_pretrained(source)
        self._model = AutoModel.from_pretrained(source, dtype=torch.float32)
        self.width: int = self._model.config.hidden_size

    @torch.no_grad()
    def __call__(self, texts: Iterable[str]) -> dict[str, Embedding]:
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        found = {}
        while distinct:
            # Of about one length, so that a long answer does not pad its sentences.
            longest = 2 * len(distinct[0]) + 40
            batch = [text for text in distinct[:TEXTS_AT_ONCE] if len(text) <= longest]
            del distinct[: len(batch)]
            inputs = self._tokenizer(
                batch,
                padding=True,
                truncation=True,
                max_length=MAX_TOKENS,
                split_special_tokens=True,
                return_offsets_mapping=True,
                return_tensors="pt",
            )
            places = inputs.pop("offset_mapping").tolist()
            states = self._model(**inputs).last_hidden_state  # (texts, tokens, width)
            for text, own, mask, spans in zip(
                batch, states, inputs.attention_mask, places, strict=True
            ):
                topical = [bool(topic_words(text[start:end])) for start, end in spans]
                words = own[topical] if any(topical) else own[mask > 0]
                whole = functional.normalize(own[mask > 0].mean(0), dim=0)
                found[text] = Embedding(whole, functional.normalize(words))
        return found
