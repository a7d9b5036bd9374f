"""Find the learner's own words: those that are not fillers, repeats or part of the question."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, groupby
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from engine.answer.analysis import MIN_WORDS, AnswerAnalysis
from engine.answer.timing import Timing, timing, total
from engine.attempt import Attempt
from engine.audio.windows import FRAME_RATE, Window
from engine.text.readings import spoken_words

RUN = 5  # shorter runs, such as "I want to go", recur in honest answers
MIN_QUESTION_RUN = 3
MAX_SLIP = 2  # the recogniser may write a word or two differently each time
FILLERS = frozenset("ah eh er erm hm hmm mhm mm mmm uh uhm um umm".split())


@dataclass(frozen=True)
class Turn:
    """A question, and the learner's own words in answer to it."""

    question: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class Clip:
    """One answer's audio, with the frames of the learner's own words marked."""

    answer: int  # its place in the attempt
    windows: tuple[Window, ...]
    states: Tensor  # the shared encoder's, as in `Transcription`
    kept: NDArray[np.bool_]  # (frames,) those of the words that count

    def only_kept(self, frames: Tensor) -> Tensor:
        return frames[torch.from_numpy(self.kept)]


@dataclass(frozen=True)
class OwnWords:
    """The words of an attempt that count towards its level, with their audio."""

    answers: Sequence[AnswerAnalysis]
    counted: Sequence[Sequence[bool]]  # for each word of each answer

    @classmethod
    def of(cls, attempt: Attempt, answers: Sequence[AnswerAnalysis]) -> Self:
        texts = [[word.text for word in answer.words] for answer in answers]
        return cls(answers, own_words(texts, [answer.question or "" for answer in attempt.answers]))

    @property
    def turns(self) -> list[Turn]:
        return [
            Turn(answer.question, tuple(compress((word.text for word in answer.words), own)))
            for answer, own in zip(self.answers, self.counted, strict=True)
            if answer.result.status == "scored"
        ]

    @property
    def is_enough(self) -> bool:
        return _count([word for turn in self.turns for word in turn.words]) >= MIN_WORDS

    @property
    def is_short(self) -> bool:
        """Whether there are too few words even with those that do not count."""
        return _count([word.text for answer in self.answers for word in answer.words]) < MIN_WORDS

    def audio(self, min_words: int = MIN_WORDS) -> tuple[list[Clip], Timing]:
        """Return the recorded answers' clips, and their timing.

        There are no clips under `min_words`: delivery needs as many words as content does, whatever
        other answers were typed.
        """
        clips, timings = [], []
        for number, (answer, own) in enumerate(zip(self.answers, self.counted, strict=True)):
            if (transcription := answer.transcription) and any(own):
                # Without the frames of words that do not count: a rehearsed repeat earns nothing.
                times = transcription.speech.sounds.frames / FRAME_RATE
                ends = [word.end or 0 for word in answer.words[:-1]]
                kept = np.array(own)[np.searchsorted(ends, times, side="right")]
                kept &= ~transcription.is_left_out
                clips.append(Clip(number, transcription.windows, transcription.states, kept))
                timings.append(timing(answer.words, own))
        pace = total(timings)
        return clips if pace.words >= min_words else [], pace


def _count(words: Sequence[str]) -> int:
    return sum(bool(spoken_words(word)) for word in words)


def own_words(answers: Sequence[Sequence[str]], questions: Sequence[str]) -> list[list[bool]]:
    """Mark whether each written word of each answer counts."""
    seen: set[tuple[str, ...]] = set()
    for asked in map(spoken_words, questions):
        length = min(RUN, len(asked))
        if length >= MIN_QUESTION_RUN:
            seen |= {tuple(asked[n : n + length]) for n in range(len(asked) - length + 1)}
    earlier_answers: set[tuple[str, ...]] = set()
    marked = []
    for answer in answers:
        said = [
            (place, word)
            for place, written in enumerate(answer)
            for word in spoken_words(written)
            if word not in FILLERS
        ]
        words = tuple(word for _, word in said)
        copied = [True] * len(words) if words in earlier_answers else _copied(words, seen)
        earlier_answers.add(words)
        own = {place for (place, _), copy in zip(said, copied, strict=True) if not copy}
        marked.append([place in own for place in range(len(answer))])
    return marked


def _copied(words: tuple[str, ...], seen: set[tuple[str, ...]]) -> list[bool]:
    copied = [False] * len(words)
    for start in range(len(words)):
        for end in range(start + MIN_QUESTION_RUN, min(start + RUN, len(words)) + 1):
            if words[start:end] in seen:
                copied[start:end] = [True] * (end - start)
        if start + RUN <= len(words):
            seen.add(words[start : start + RUN])
    runs = [(copy, len(list(run))) for copy, run in groupby(copied)]
    return [
        copy or (0 < place < len(runs) - 1 and length <= MAX_SLIP)
        for place, (copy, length) in enumerate(runs)
        for _ in range(length)
    ]
