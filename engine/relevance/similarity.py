"""Compare a question and an answer by their sentence embeddings."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from engine.runtime import backbones

MAX_TOKENS = 256  # the most that MiniLM was trained on
TEXTS_AT_ONCE = 32


class Similarity(nn.Module):
    """A cosine, after a linear map of each side: "free time" is answered with "I play golf"."""

    def __init__(self, backbone: str) -> None:
        super().__init__()
        source = backbones.download(backbone)
        self.tokenizer = AutoTokenizer.from_pretrained(source)
        self.llm = AutoModel.from_pretrained(source, dtype=torch.float32).requires_grad_(False)
        width = self.llm.config.hidden_size
        self.question, self.answer = nn.Linear(width, width), nn.Linear(width, width)

    @torch.no_grad()
    def forward(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        questions, answers = (self.embed(side) for side in zip(*pairs, strict=True))
        return functional.cosine_similarity(self.question(questions), self.answer(answers))

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> Tensor:
        """Embed texts as unit vectors: (texts, width)."""
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        found: dict[str, Tensor] = {}
        for start in range(0, len(distinct), TEXTS_AT_ONCE):
            batch = distinct[start : start + TEXTS_AT_ONCE]
            inputs = self.tokenizer(
                batch,
                padding=True,
                truncation=True,
                max_length=MAX_TOKENS,
                split_special_tokens=True,
                return_tensors="pt",
            )
            summed = (self.llm(**inputs).last_hidden_state * inputs.attention_mask[..., None]).sum(
                1
            )
            found.update(zip(batch, functional.normalize(summed, dim=-1), strict=True))
        return torch.stack([found[text] for text in texts])
