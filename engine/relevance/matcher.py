"""Match an answer with its question, and its clauses with the steps of a process."""

import math
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.formats.heads import Lora
from engine.relevance.embedder import Embedder, Embedding
from engine.relevance.topics import topic_words
from engine.runtime import adapters
from engine.text.readings import spoken_words
from engine.text.sentences import clauses, sentences

PAIR_MEASURES, STEP_MEASURES = 6, 9
LONG_ANSWER = 150  # words; the encoder reads little more


class Matcher(nn.Module):
    """A sentence encoder with an adapter, and a logistic regression each for topics and steps."""

    def __init__(self, backbone: str, lora: Lora | None) -> None:
        super().__init__()
        self.embed = Embedder(backbone)
        self.llm = self.embed.model
        if lora:
            adapters.add_lora(self.llm, lora)
        self.topic, self.step = nn.Linear(PAIR_MEASURES, 1), nn.Linear(STEP_MEASURES, 1)

    @torch.no_grad()
    def forward(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        """Return the log odds that each answer is on its question's topic."""
        return self.topic(self.pair_inputs(pairs))[:, 0]

    def pair_inputs(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        """Measure each question against its answer: (pairs, `PAIR_MEASURES`)."""
        found = self.embed(t for pair in pairs for t in (*pair, *_sentence_texts(pair[1])))
        return torch.stack([_pair_input(*pair, found) for pair in pairs])

    def sentence_cosines(self, question: str, answer: str) -> list[float]:
        found = self.embed([question, *(texts := _sentence_texts(answer))])
        return [float(found[question].text @ found[text].text) for text in texts]

    def coverage(self, question: str, answer: str) -> float:
        """How near the answer's words come to each of the question's, on average."""
        found = self.embed([question, answer])
        return _nearness(found[question], found[answer])[1]

    @torch.no_grad()
    def step_odds(self, notes: Sequence[str], words: Sequence[str]) -> Tensor:
        """Return the log odds that each clause tells each step: (steps, clauses)."""
        return self.step(self.step_inputs(notes, words))[..., 0]

    def step_inputs(self, notes: Sequence[str], words: Sequence[str]) -> Tensor:
        """Measure each step against each clause: (steps, clauses, `STEP_MEASURES`)."""
        said = [" ".join(spoken_words(" ".join(words[clause]))) for clause in clauses(words)]
        found = self.embed([*notes, *said])
        near = torch.tensor([[_nearness(found[n], found[c]) for c in said] for n in notes])
        # Every step is near to a clause about the product, so compare each with the others.
        return torch.cat([near, near - near.mean(0), near - near.amax(0)], dim=-1)


def _pair_input(question: str, answer: str, found: Mapping[str, Embedding]) -> Tensor:
    asked, said = found[question], found[answer]
    each = torch.stack([len(text.split()) * found[text].text for text in _sentence_texts(answer)])
    # A memorised speech is often tied to the question by one sentence.
    rest = each.sum(0) - each[(functional.normalize(each) @ asked.text).argmax()] * (len(each) > 1)
    measures = [
        *_nearness(asked, said),
        float(functional.normalize(rest, dim=0) @ asked.text),
        math.log(min(len(answer.split()), LONG_ANSWER) + 1) / 10,
        math.log(len(topic_words(question)) + 1) / 10,
    ]
    return torch.tensor(measures)


def _nearness(asked: Embedding, said: Embedding) -> tuple[float, float, float]:
    """The texts' cosine; and the mean and best of each asked word's with its nearest said one."""
    nearest = (asked.words @ said.words.T).amax(dim=1)
    return float(asked.text @ said.text), float(nearest.mean()), float(nearest.max())


def _sentence_texts(answer: str) -> list[str]:
    words = answer.split()
    return [" ".join(words[sentence]) for sentence in sentences(words)] or [""]
