"""The SpeechLLM's examples. The corpus has no rationales, so they are composed from labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.feedback.findings import Findings
from engine.feedback.rationale import compose
from engine.marks.scale import ASPECTS, LABELS, Label
from engine.speechllm import reply as form
from engine.speechllm.excerpt import Excerpt
from engine.speechllm.network import Marks, SpeechLlm
from engine.speechllm.reply import Reply
from train.phones.slips import pick
from train.recipe import Preference, SpeechLlmRecipe
from train.speechllm.readings import ScoredSentence

MAX_JOINED = 6


@dataclass(frozen=True)
class ReplyExample:
    excerpt: Excerpt
    reply: Reply
    marks: Marks  # what to learn at each slot, whichever label the reply shows there

    def __len__(self) -> int:
        """Estimate its number of tokens."""
        return 2 * len(self.marks) + len(self.reply.notes + self.reply.rationale) // 4


@dataclass(frozen=True)
class ReplyExampleBuilder:
    model: SpeechLlm
    random: np.random.Generator

    def epoch(
        self, readings: Sequence[ScoredSentence], recipe: SpeechLlmRecipe
    ) -> list[ReplyExample]:
        drawn = [
            readings[n] for n in self.random.permutation(len(readings))[: recipe.sft_sentences]
        ]
        examples = [
            self.from_experts(reading)
            if reading.marks and self.random.random() >= recipe.scorer_share
            else self.from_scorer(reading)
            for reading in drawn
        ]
        speakers = defaultdict(list)
        for reading in readings:
            speakers[reading.speaker].append(reading)
        # Most sentences have no fault, so long answers are drawn from those who make some.
        hosts = [reading for reading in readings if reading.findings.flagged] or readings
        count = round(recipe.joined_share * len(drawn)) if self.model.settings.explains else 0
        examples += [self._joined(speakers[pick(hosts, self.random).speaker]) for _ in range(count)]
        return [example for example in examples if example.reply.rationale or any(example.marks)]

    def from_experts(self, reading: ScoredSentence) -> ReplyExample:
        return self._example(*form.relabelled(reading.of_the_text, _true(reading)), reading.marks)

    def from_scorer(self, reading: ScoredSentence) -> ReplyExample:
        """Show the scorer's labels. Some are wrong, which teaches not to lean on earlier ones."""
        if reading.marks:
            return self._example(reading.of_the_text, reading.findings, reading.marks)
        return self._example(*reading.as_served, None)

    def pair(
        self, reading: ScoredSentence, preference: Preference
    ) -> tuple[ReplyExample, ReplyExample]:
        """Make a preference pair: the experts' reply, and the same with some labels wrong."""
        chosen, labels = self.from_experts(reading), _true(reading)
        rows = [slot.row for slot in self.model.slots(chosen.excerpt)]
        changed = perturbed(chosen.marks, preference, self.random)
        for row, label in zip(rows, changed, strict=True):
            labels[row] = label or labels[row]
        wrong = self.model.opening(*form.relabelled(chosen.excerpt, labels))
        return chosen, ReplyExample(
            chosen.excerpt, replace(wrong, rationale=chosen.reply.rationale), changed
        )

    def _joined(self, own: Sequence[ScoredSentence]) -> ReplyExample:
        """Make a long answer. Its labels are random, so that the rare ones are learned too."""
        parts = [
            own[n] for n in self.random.permutation(len(own))[: self.random.integers(2, MAX_JOINED)]
        ]
        labels = {aspect: pick(LABELS, self.random) for aspect in ASPECTS}
        findings = Findings(labels, tuple(w for part in parts for w in part.findings.words))
        return self.from_scorer(
            ScoredSentence("", findings, [s for part in parts for s in part.sounds])
        )

    def _example(self, excerpt: Excerpt, findings: Findings, marks: Marks | None) -> ReplyExample:
        reply = self.model.opening(excerpt, findings)
        if self.model.settings.explains:
            reply = replace(reply, rationale=compose(findings, partial(pick, random=self.random)))
        slots = self.model.slots(excerpt)
        return ReplyExample(excerpt, reply, [marks[slot.row] if marks else None for slot in slots])


def perturbed(marks: Marks, preference: Preference, random: np.random.Generator) -> Marks:
    """Move some labels a step. The direction is drawn first: most are Excellent and cannot rise."""
    moved, free = list(marks), {n: LABELS.index(mark) for n, mark in enumerate(marks) if mark}
    for _ in range(max(1, round(preference.changed_share * len(free)))):
        step = -1 if random.random() < preference.downward else 1
        for way in (step, -step):
            if able := [n for n, level in free.items() if 0 <= level + way < len(LABELS)]:
                place = pick(able, random)
                moved[place] = LABELS[free.pop(place) + way]
                break
    return moved


def _true(reading: ScoredSentence) -> list[Label]:
    """List the experts' label for each row, or the scorer's for a phone that they did not have."""
    shown = form.rows(reading.findings, reading.of_the_text.words)
    return [mark or label for mark, label in zip(reading.marks or (), shown, strict=True)]
