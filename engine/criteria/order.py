"""Tell whether an answer's sentences are in their order, by comparing that order with shuffles."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.formats.heads import CriteriaSettings
from engine.relevance.embedder import TEXTS_AT_ONCE, Embedder
from engine.text.sentences import sentences

MIN_SENTENCES = 3
MAX_SENTENCES = 24  # of one answer at a time, since every pair is compared
SHUFFLES = 128
PRIOR = 1.0  # the log odds that sentences are in order, before reading them
DROPOUT = 0.5
LEANING = (
    2.5,
    1.0,
)  # before training, what a cosine with the last sentence and the one before adds


class OrderNetwork(nn.Module):
    """Score an order by which sentence opens it, where each stands, and which follows which."""

    def __init__(self, settings: CriteriaSettings) -> None:
        super().__init__()
        self._embed = Embedder(settings.backbone)
        width = settings.width
        self.sentence = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(2 * self._embed.width, width), nn.Tanh()
        )
        self.place = nn.Linear(width, 3)  # to be first, to be early or late, and to be last
        self.follows = nn.Linear(width, width, bias=False)
        self.leaning = nn.Parameter(torch.tensor(LEANING))
        for layer in (self.place, self.follows):
            nn.init.zeros_(layer.weight)

    @torch.no_grad()
    def read(self, texts: Sequence[str]) -> Tensor:
        """Embed each sentence, and its first word: (sentences, 2, encoder width)."""
        found = []
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            wholes, states, _ = self._embed.encode(texts[start : start + TEXTS_AT_ONCE])
            found.append(torch.stack([wholes, functional.normalize(states[:, 1])], dim=1))
        return torch.cat(found)

    def forward(self, read: Tensor, orders: Tensor) -> Tensor:
        """Score each of `orders` (orders, sentences) for `read` (texts, sentences, 2, width)."""
        count, wholes = read.shape[1], read[:, :, 0]
        own = self.sentence(read.flatten(2) * math.sqrt(read.shape[-1]) / 2)
        cosines = wholes @ wholes.mT  # (texts, sentences, sentences)
        pairs = self.follows(own) @ own.mT / own.shape[-1] + self.leaning[0] * cosines
        first, late, last = self.place(own)[:, orders].unbind(-1)  # (texts, orders, sentences)
        return (
            first[..., 0]
            + late @ torch.linspace(-1, 1, count)
            + last[..., -1]
            + pairs[:, orders[:, :-1], orders[:, 1:]].sum(-1)
            + self.leaning[1] * cosines[:, orders[:, :-2], orders[:, 2:]].sum(-1)
        )

    @torch.no_grad()
    def chance(self, read: Tensor) -> float:
        """The chance that these sentences are in the order that a speaker meant."""
        orders = shuffles(len(read), SHUFFLES, torch.Generator().manual_seed(0))
        scores = self(read[None], orders)[0]
        return float((PRIOR + scores[0] - scores[1:].logsumexp(0) + math.log(SHUFFLES)).sigmoid())

    def of_answers(self, answers: Sequence[Sequence[str]]) -> float | None:
        """Average the chance over answers' words. None if none has enough sentences."""
        runs = [run for words in answers for run in sentence_runs(words)]
        weighed = sum(len(run) * self.chance(self.read(run)) for run in runs)
        return weighed / sum(map(len, runs)) if runs else None


def sentence_runs(words: Sequence[str]) -> list[list[str]]:
    """Split an answer into sentences, in runs of a length that can be judged."""
    texts = [" ".join(words[sentence]) for sentence in sentences(words)]
    runs = (texts[start : start + MAX_SENTENCES] for start in range(0, len(texts), MAX_SENTENCES))
    return [run for run in runs if len(run) >= MIN_SENTENCES]


def shuffles(count: int, more: int, random: torch.Generator | None = None) -> Tensor:
    """Give the order as it is, and `more` at random: (1 + more, count)."""
    return torch.cat(
        [torch.arange(count)[None], torch.rand(more, count, generator=random).argsort()]
    )
