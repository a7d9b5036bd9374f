"""Judge whether two texts say the same, with a small model of entailment."""

from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer


class Entailment:
    def __init__(self, source: Path) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(source)
        self._model = AutoModelForSequenceClassification.from_pretrained(
            source, dtype=torch.float32
        )

    @torch.inference_mode()
    def __call__(self, said: str, better: str) -> float:
        """Return the chance that each follows from the other, whichever is less."""
        inputs = self._tokenizer(
            [said, better],
            [better, said],
            padding=True,
            split_special_tokens=True,
            return_tensors="pt",
        )
        chances = self._model(**inputs).logits.softmax(1)  # (2, verdicts)
        return chances[:, self._model.config.label2id["entailment"]].min().item()
