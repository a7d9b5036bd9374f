"""Pair JLE's answers with their own self-contained question, and with another interview's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.relevance.check import topic_words
from engine.text.readings import spoken_words
from train.corpora import jle
from train.corpora.errors import CorpusError

MIN_ANSWER_WORDS = 15
MIN_TOPIC_WORDS = 2
STEM_LETTERS = 4
ASKS = re.compile(r"\?|\b(tell me|describe|explain|compare)\b")
POINTS_ELSEWHERE = re.compile(
    r"\[name\]|\b(it|its|this|that|these|those|there|they|them|their|he|him|his|she|her|else|"
    r"pictures?|card|role play|story|interview)\b"
)


@dataclass(frozen=True)
class QuestionPair:
    speaker: str
    question: str
    swapped: str  # from another interview, with no topic word in common
    answer: str


def is_self_contained(turn: jle.InterviewTurn) -> bool:
    """Judge by the question's words alone. The rule was fixed before anything was measured."""
    question = turn.question.lower()
    return (
        turn.kind != "task"
        and len(topic_words(question)) >= MIN_TOPIC_WORDS
        and ASKS.search(question) is not None
        and POINTS_ELSEWHERE.search(question) is None
    )


def pairs(data: Path, split: str) -> list[QuestionPair]:
    turns = [
        (interview.speaker, turn)
        for interview in jle.read(data, split)
        for turn in interview.turns
        if len(spoken_words(turn.answer)) >= MIN_ANSWER_WORDS and is_self_contained(turn)
    ]
    stems = [{word[:STEM_LETTERS] for word in topic_words(turn.question)} for _, turn in turns]
    random = np.random.default_rng(0)

    def others(n: int) -> Iterator[str]:
        for other in random.permutation(len(turns)):
            if turns[other][0] != turns[n][0] and not stems[other] & stems[n]:
                yield turns[other][1].question

    found = [
        QuestionPair(speaker, turn.question, swapped, turn.answer)
        for n, (speaker, turn) in enumerate(turns)
        if (swapped := next(others(n), None))
    ]
    if not found:
        raise CorpusError(f"{data}: the {split} split has no self-contained questions")
    return found
