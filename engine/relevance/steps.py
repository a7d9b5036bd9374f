"""Read a process's steps from its question, and find which of them an answer tells."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.formats.heads import StepThresholds
from engine.relevance.topics import topic_words
from engine.result import Step

MIN_STEPS, MAX_STEPS = 3, 20
# "1: pick", "1) pick", "1. pick" and "Step 1 - pick", but not "1.5 kg" or "1:30".
NUMBER = re.compile(r"(?:\bstep\s*|(?<![\w.,:/-])\(?)(\d{1,2})\s*(?:[:.)](?!\d)|[-–—]\s)", re.I)
BACK_TO_START = re.compile(r"[^.]*\bback to (?:step )?(?:1|one|the start)\b.*", re.I)
CYCLE = re.compile(r"\bcycle\b", re.I)

Odds = NDArray[np.float32]  # (steps, clauses), that the clause tells the step


@dataclass(frozen=True)
class Process:
    notes: tuple[str, ...]
    is_cycle: bool  # an account of it may begin at any step

    @classmethod
    def of(cls, question: str) -> Self | None:
        """Read notes that are numbered from 1. Return None if the question has none."""
        numbers: list[re.Match[str]] = []
        for found in NUMBER.finditer(question):
            if int(found[1]) == len(numbers) + 1:
                numbers.append(found)
            elif int(found[1]) == len(numbers) == 1:  # the first was "Look at picture 1."
                numbers[0] = found
        if not MIN_STEPS <= len(numbers) <= MAX_STEPS:
            return None
        ends = [*(number.start() for number in numbers[1:]), len(question)]
        notes = [question[number.end() : end] for number, end in zip(numbers, ends, strict=True)]
        is_cycle = bool(CYCLE.search(question) or BACK_TO_START.search(notes[-1]))
        notes[-1] = re.split(r"(?<=[.?!])\s", notes[-1].strip())[0]  # an instruction may follow
        tidy = tuple(" ".join(note.split()).strip(" .,;") for note in notes)
        return cls(tidy, is_cycle) if sum(map(bool, map(topic_words, tidy))) >= MIN_STEPS else None

    def told(self, odds: Odds, coverage: float, limits: StepThresholds) -> tuple[Step, ...]:
        """Judge each step. One step that was not found gets the benefit of the doubt."""
        evidence = np.maximum(odds - limits.possible, 0)
        turns = range(len(odds) if self.is_cycle else 1)
        orders = [np.roll(np.arange(len(odds)), -turn) for turn in turns]
        order = max(orders, key=lambda order: _in_order(evidence[order], sharing=True)[0])
        best, (ordered, placed) = evidence.max(axis=1), _in_order(evidence[order], sharing=True)
        lost = best.sum() - ordered
        is_jumbled = lost >= max(limits.min_disorder, limits.disorder_share * best.sum())

        found = odds.max(axis=1) >= limits.sure
        if is_jumbled:
            found |= best > 0
        if best.mean() >= limits.min_evidence and coverage >= limits.min_coverage:
            # A learner who lacks the words still says something at the right place.
            found[order[_in_order(evidence[order], sharing=False)[1] > 0]] = True
        missed = None if np.count_nonzero(~found) == 1 else False
        in_place = (placed[np.argsort(order)] >= best) | (not is_jumbled)
        return tuple(
            Step(
                number=n + 1, notes=note, told=bool(found[n]) or missed, in_order=bool(in_place[n])
            )
            for n, note in enumerate(self.notes)
        )


def _in_order(evidence: Odds, *, sharing: bool) -> tuple[float, NDArray[np.float64]]:
    """Give the steps clauses in order, for the most evidence. Return its sum, and each step's.

    With `sharing`, one clause may tell several steps.
    """
    back = 0 if sharing else 1
    totals = np.zeros((len(evidence) + 1, evidence.shape[1] + 1))  # of so many steps and clauses
    for step, row in enumerate(evidence):
        taken = totals[step, 1 - back : totals.shape[1] - back] + row
        totals[step + 1, 1:] = np.maximum.accumulate(np.maximum(taken, totals[step, 1:]))
    each, end = np.zeros(len(evidence)), evidence.shape[1]
    for step in reversed(range(len(evidence))):
        end = int(totals[step + 1, : end + 1].argmax())  # the fewest clauses that give as much
        if totals[step + 1, end] > totals[step, end]:
            each[step] = evidence[step, end - 1]
            end -= back
    return float(totals[-1, -1]), each
