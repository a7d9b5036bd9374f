"""What a level is judged from: an attempt's own words, and their sound."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from engine.answer.scorer import MIN_WORDS, Scored
from engine.answer.timing import Timing, timing, total
from engine.attempt import Attempt
from engine.audio.windows import FRAME_RATE
from engine.casa.clip import Clip
from engine.casa.own_words import own_words
from engine.casa.script import Turn
from engine.phones.readings import spoken_words


@dataclass(frozen=True)
class Evidence:
    answers: Sequence[Scored]
    counted: Sequence[Sequence[bool]]  # for each word of each answer

    @classmethod
    def of(cls, attempt: Attempt, answers: Sequence[Scored]) -> Self:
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
        """Even with the words that do not count."""
        return _count([word.text for answer in self.answers for word in answer.words]) < MIN_WORDS

    def audio(self, min_words: int = MIN_WORDS) -> tuple[list[Clip], Timing]:
        """Delivery needs as many words as content does, whatever other answers were typed."""
        clips, timings = [], []
        for number, (answer, own) in enumerate(zip(self.answers, self.counted, strict=True)):
            if (heard := answer.heard) and any(own):
                # Without the frames of words that do not count: a rehearsed repeat earns nothing.
                times = heard.speech.sounds.frames / FRAME_RATE
                ends = [word.end or 0 for word in answer.words[:-1]]
                kept = np.array(own)[np.searchsorted(ends, times, side="right")]
                clips.append(Clip(number, heard.windows, heard.states, kept))
                timings.append(timing(answer.words, own))
        pace = total(timings)
        return clips if pace.words >= min_words else [], pace


def _count(words: Sequence[str]) -> int:
    return sum(bool(spoken_words(word)) for word in words)
