"""Pair answers with their own question, and with another that shares no topic word with it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.answer.own_words import Turn, own_words
from engine.relevance.topics import topic_words
from engine.text.readings import spoken_words
from train.corpora import ellipse, jle, written
from train.corpora.errors import CorpusError

MIN_ANSWER_WORDS = 15
ESSAY_WORDS = 150  # a long spoken answer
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
    swapped: str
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
    """Pair JLE's answers to self-contained questions."""
    turns = [
        (interview.speaker, turn.question, turn.answer)
        for interview in jle.read(data, split)
        for turn in interview.turns
        if len(spoken_words(turn.answer)) >= MIN_ANSWER_WORDS and is_self_contained(turn)
    ]
    if not (found := _with_swaps(turns)):
        raise CorpusError(f"{data}: the {split} split has no self-contained questions")
    return found


def written_pairs(split: str) -> list[QuestionPair]:
    """Pair the honest model-written answers. A question stands for a speaker."""
    return [
        pair
        for file in ("answers", "talks", "short_answers")
        for pair in _with_swaps(
            [
                (row.interview or row.question, row.question, row.answer)
                for row in written.answers(split, file)
                if row.kind == "honest" and topic_words(row.question)
            ]
        )
    ]


def essay_pairs(data: Path) -> list[QuestionPair]:
    """Pair the beginnings of ELLIPSE's essays, whose question is only a title."""
    return _with_swaps(
        [
            (str(number), essay.prompt, " ".join(essay.text.split()[:ESSAY_WORDS]))
            for number, essay in enumerate(ellipse.read(data))
        ]
    )


def own_turn(question: str, answer: str) -> Turn:
    """Make a turn as the engine does, without the words that repeat the question."""
    (own,) = own_words([words := answer.split()], [question])
    return Turn(question, tuple(word for word, counts in zip(words, own, strict=True) if counts))


def _with_swaps(turns: Sequence[tuple[str, str, str]]) -> list[QuestionPair]:
    """Give each speaker, question and answer another speaker's question too."""
    stems = [{word[:STEM_LETTERS] for word in topic_words(question)} for _, question, _ in turns]
    random = np.random.default_rng(0)

    def others(n: int) -> Iterator[str]:
        for other in random.permutation(len(turns)):
            if turns[other][0] != turns[n][0] and not stems[other] & stems[n]:
                yield turns[other][1]

    return [
        QuestionPair(speaker, question, swapped, answer)
        for n, (speaker, question, answer) in enumerate(turns)
        if (swapped := next(others(n), None))
    ]
