"""The texts that the tagger learns from, and the draws that make up each epoch."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from train.corpora import conversations, jle, written
from train.corpora.errors import NoCorpusError
from train.corpora.jle import Utterance

T = TypeVar("T")
CLEAN_WORDS = range(8, 160)
CLEAN_LEVELS = ("C1", "C2")
JOINED = (1, 1, 1, 2, 3, 5)  # lines in a text, since in use a passage has several sentences


@dataclass(frozen=True)
class GrammarTexts:
    jle: Sequence[Utterance]
    eracond: Sequence[Utterance]
    written: Sequence[Utterance]  # model-written, with mistakes
    natives: Sequence[Utterance]
    clean: Sequence[Utterance]  # JLE's natives, and model-written answers at C1 and C2

    @classmethod
    def read(cls, data: Path, split: str) -> Self:
        turns = [(i.speaker, t.answer) for i in jle.read(data, split) if i.native for t in i.turns]
        turns += [
            (row.question, row.answer)
            for row in (*written.answers(split), *written.answers(split, "talks"))
            if row.kind == "honest" and row.level in CLEAN_LEVELS
        ]
        return cls(
            jle.corrections(data, split),
            if_there(lambda: conversations.eracond(data, split)),
            written.mistakes(split),
            if_there(lambda: conversations.native_talk(data, split)),
            [Utterance(n, text, text) for n, text in turns if len(text.split()) in CLEAN_WORDS],
        )

    @property
    def names(self) -> tuple[str, ...]:
        sources = {"NICT JLE": self.jle, "ErAConD": self.eracond, "CABNC": self.natives}
        return (*(name for name, own in sources.items() if own), written.NAME)


class Deck:
    """Deal texts in a random order, and each once before any comes again."""

    def __init__(self, texts: Sequence[Utterance], random: np.random.Generator) -> None:
        self._texts, self._random = texts, random
        self._left: list[int] = []

    def deal(self, words: int) -> Iterator[Utterance]:
        """Yield texts until they have about this many words, or all of them."""
        for _ in self._texts:
            if words <= 0:
                return
            self._left = self._left or self._random.permutation(len(self._texts)).tolist()
            yield (text := self._texts[self._left.pop()])
            words -= len(text.said.split())


def joined(texts: Iterator[Utterance], random: np.random.Generator) -> Iterator[Utterance]:
    for first in texts:
        own = [
            first,
            *(one for _, one in zip(range(random.choice(JOINED) - 1), texts, strict=False)),
        ]
        said, corrected = " ".join(t.said for t in own), " ".join(t.corrected for t in own)
        yield replace(first, said=said, corrected=corrected)


def if_there(read: Callable[[], list[T]]) -> list[T]:
    try:
        return read()
    except NoCorpusError as error:
        logging.getLogger("oracy").warning("%s; going on without it", error)
        return []
