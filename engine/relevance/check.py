"""The relevance stage: decide whether a whole attempt is on topic."""

from collections.abc import Sequence

import numpy as np
from torch import nn

from engine.answer.own_words import OwnWords, Turn
from engine.bundle import Bundle, RelevanceHead, RelevanceSettings
from engine.files.data_files import data
from engine.relevance.judge import Judge
from engine.relevance.similarity import Similarity
from engine.result import Assessment
from engine.runtime import weights
from engine.text.readings import spoken_words

MIN_WORDS = 15  # fewer were never measured


def untrained(settings: RelevanceSettings, bundle: Bundle) -> nn.Module:
    backbone = settings.backbone or bundle.casa.settings.llm
    return Judge(backbone) if settings.method == "judge" else Similarity(backbone)


class Relevance:
    def __init__(self, bundle: Bundle, head: RelevanceHead) -> None:
        self._threshold = head.threshold
        self._network = untrained(head.settings, bundle)
        weights.load(self._network, bundle.weights("relevance"))

    def on_topic(self, turns: Sequence[Turn]) -> bool | None:
        fit = closeness(self._network, turns)
        return None if fit is None else fit >= self._threshold


def with_relevance(result: Assessment, own_words: OwnWords, check: Relevance | None) -> Assessment:
    """Add `on_topic` to a result that has a level for content, if the bundle has a check."""
    if check is None or result.content is None:
        return result
    return result.but(on_topic=check.on_topic(own_words.turns))


def closeness(network: nn.Module, turns: Sequence[Turn]) -> float | None:
    """Average the answers' relevance by their length.

    Return None if too little was said to questions that have a topic.
    """
    pairs = [(turn.question, " ".join(turn.words)) for turn in turns if topic_words(turn.question)]
    sizes = [len(spoken_words(answer)) for _, answer in pairs]
    if sum(sizes) < MIN_WORDS:
        return None
    return float(np.average(network(pairs).numpy(), weights=sizes))


def topic_words(text: str) -> set[str]:
    """Find the words that give a question its topic. "Describe this picture" has none."""
    lettered = " ".join(word for word in text.split() if not any(map(str.isdigit, word)))
    return {word for word in spoken_words(lettered) if len(word) > 1} - data("topicless")["words"]
