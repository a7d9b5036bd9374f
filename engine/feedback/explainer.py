"""What follows the scores: the rationale and the corrections."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from safetensors.torch import load, save

from engine.attempt import READ_ALOUD
from engine.bundle import Bundle
from engine.feedback import rationale
from engine.feedback.check import faults
from engine.feedback.findings import Findings
from engine.grammar.corrector import Corrector
from engine.result import Assessment
from engine.runtime import backbones, memory
from engine.speechllm import writer
from engine.speechllm.excerpt import Excerpt, needing_work

log = logging.getLogger("oracy")


@dataclass(frozen=True)
class Scores:
    """An assessment with no rationale or corrections yet, and the little that they need."""

    assessment: Assessment
    findings: Findings | None = None
    excerpt: Excerpt | None = None
    # For each answer, Whisper's certainty of each word; empty if typed, and None if not judged.
    certainties: Sequence[Sequence[float] | None] = ()

    def composed(self) -> Assessment:
        if self.findings is None:
            return self.assessment
        return rationale.composed(self.assessment, self.findings)

    def notes(self) -> bytes:
        """What the assessment leaves out, so that another process can write the feedback."""
        sounds = {str(n): one for n, one in enumerate(self.excerpt.sounds if self.excerpt else ())}
        certainties = list(json.dumps(self.certainties).encode())
        return save(sounds | {"certainties": torch.tensor(certainties, dtype=torch.uint8)})

    @classmethod
    def from_notes(cls, assessment: Assessment, notes: bytes) -> Self:
        kept = load(notes)
        certainties = json.loads(kept.pop("certainties").numpy().tobytes())
        judged = [answer for answer in assessment.answers if answer.is_judged]
        findings = Findings.of(judged, read=assessment.part == READ_ALOUD)
        sounds = tuple(kept[str(number)] for number in range(len(kept)))
        excerpt = Excerpt(tuple(needing_work(findings)), sounds) if findings and sounds else None
        return cls(assessment, findings, excerpt, certainties)


class Explainer:
    """A bundle may lack either model: its rationales are then composed, or nothing is corrected."""

    def __init__(self, bundle: Bundle) -> None:
        speech_llm, grammar = bundle.speechllm, bundle.manifest.grammar
        explains = speech_llm and speech_llm.settings.explains
        self.speech_llm = writer.served(bundle, speech_llm) if speech_llm and explains else None
        self._corrector = Corrector(bundle, grammar) if grammar else None
        memory.release()

    @staticmethod
    def download(bundle: Bundle) -> None:
        """Unlike loading, this can go on beside scoring."""
        if speech_llm := bundle.speechllm:
            writer.download(speech_llm.settings)
        if grammar := bundle.manifest.grammar:
            backbones.download(grammar.settings.backbone)

    def explain(self, scores: Scores) -> Assessment:
        assessment = self._with_rationale(scores)
        if not self._corrector or assessment.part == READ_ALOUD or assessment.status == "refused":
            return assessment
        answers = (
            answer
            if certainties is None
            else answer.but(
                corrections=self._corrector.correct(answer.transcript or "", certainties)
            )
            for answer, certainties in zip(assessment.answers, scores.certainties, strict=True)
        )
        return assessment.but(answers=tuple(answers))

    def _with_rationale(self, scores: Scores) -> Assessment:
        if self.speech_llm and scores.findings and scores.excerpt:
            (text,) = writer.rationales(self.speech_llm, [(scores.excerpt, scores.findings)])
            if not (why := next(faults(text, scores.findings), None)):
                return rationale.attached(scores.assessment, scores.findings, text, "speechllm")
            log.debug("The SpeechLLM's rationale was not shown: %s", why)
        return scores.composed()
