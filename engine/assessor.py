"""An attempt in, its assessment out."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load, save

from engine.answer.own_words import OwnWords
from engine.answer.scorer import MIN_WORDS, AnswerAnalysis, AnswerScorer
from engine.answer.transcriber import TranscribedWindow
from engine.attempt import READ_ALOUD, Attempt
from engine.audio import screening
from engine.bundle import Bundle, BundleError
from engine.casa.estimator import Estimator
from engine.errors import Refusal
from engine.feedback import rationale
from engine.feedback.check import faults
from engine.feedback.findings import Findings
from engine.feedback.tips import advise
from engine.grammar.corrector import Corrector
from engine.relevance.check import Relevance
from engine.result import Assessment
from engine.runtime import backbones, devices, memory
from engine.speechllm import inference
from engine.speechllm.excerpt import Excerpt, needing_work, word_audio

# By recording, what was heard of it while it was being made.
LiveWindows = Mapping[Path | None, Sequence[TranscribedWindow]]
NOT_LIVE: LiveWindows = {}

TOO_FEW_WORDS = f"We need at least {MIN_WORDS} words to estimate a level. Try again and say more."
NOTHING_NEW = (
    f"We need at least {MIN_WORDS} words of your own to estimate a level. Repeated sentences and "
    "the words of the question do not count. Try again and say more."
)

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
        self.speech_llm = (
            inference.load_for_inference(bundle, speech_llm) if speech_llm and explains else None
        )
        self._corrector = Corrector(bundle, grammar) if grammar else None
        memory.release()

    @staticmethod
    def download(bundle: Bundle) -> None:
        """Unlike loading, this can go on beside scoring."""
        if speech_llm := bundle.speechllm:
            inference.download(speech_llm.settings)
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
            (text,) = inference.rationales(self.speech_llm, [(scores.excerpt, scores.findings)])
            if not (why := next(faults(text, scores.findings), None)):
                return rationale.attached(scores.assessment, scores.findings, text, "speechllm")
            log.debug("The SpeechLLM's rationale was not shown: %s", why)
        return scores.composed()


class Assessor:
    """Loads a bundle's models, downloading their backbones on first use. One attempt at a time."""

    def __init__(self, bundle: Bundle | None = None) -> None:
        self.bundle = bundle or Bundle.open()
        if self.bundle.casa.settings.branches != "both":
            raise BundleError(
                f"{self.bundle.folder} has one branch of CASA: it can only be evaluated"
            )
        if devices.has_gpu():
            log.info("Scoring on %s", devices.device_name())
        self._answers = AnswerScorer(self.bundle)
        self.listener = self._answers.listener
        self.estimator = Estimator(self.bundle)
        relevance = self.bundle.manifest.relevance
        self.relevance = Relevance(self.bundle, relevance) if relevance else None
        memory.release()

    @cached_property
    def explainer(self) -> Explainer:
        """Loaded when it is first needed, so that no score waits for it."""
        return Explainer(self.bundle)

    def assess(self, attempt: Attempt, *, scores_only: bool = False) -> Assessment:
        scores = self.score(attempt)
        if scores_only or scores.assessment.status == "refused":
            return scores.assessment
        return self.explainer.explain(scores)

    def score(self, attempt: Attempt, ahead: LiveWindows = NOT_LIVE) -> Scores:
        return self.judge(attempt, self.hear(attempt, ahead))

    def hear(self, attempt: Attempt, ahead: LiveWindows = NOT_LIVE) -> list[AnswerAnalysis]:
        answers: list[AnswerAnalysis] = []
        try:
            screening.check_attempt(attempt)
            for answer in attempt.answers:
                answers.append(self._answers.score(answer, ahead.get(answer.audio, ())))
                screening.check_total(sum(heard.result.duration or 0 for heard in answers))
        except Refusal as refusal:
            return [AnswerAnalysis(screening.refused_answer(refusal))] * len(attempt.answers)
        return answers

    def judge(self, attempt: Attempt, answers: list[AnswerAnalysis]) -> Scores:
        scored = [answer for answer in answers if answer.result.status == "scored"]
        name, results = self.bundle.manifest.name, tuple(answer.result for answer in answers)
        if not scored:
            return Scores(screening.refused_attempt(attempt, name, results))
        assessment = Assessment(id=attempt.id, bundle=name, part=attempt.part, answers=results)
        warnings = {warning for answer in scored for warning in answer.warnings}
        if attempt.unanswered or len(scored) < len(answers):
            warnings.add("answers_missing")
        assessment = assessment.but(warnings=tuple(sorted(warnings)))
        if all(answer.result.message for answer in scored):
            assessment = assessment.but(message=scored[0].result.message)
        elif attempt.part != READ_ALOUD:
            assessment = self._with_level(assessment, OwnWords.of(attempt, answers))
        return self._with_tips(assessment, answers)

    def _with_tips(self, assessment: Assessment, answers: list[AnswerAnalysis]) -> Scores:
        certainties = [answer.certainties for answer in answers]
        rated = [answer for answer in answers if answer.result.is_judged]
        findings = Findings.of([a.result for a in rated], read=assessment.part == READ_ALOUD)
        if findings is None:
            return Scores(assessment, certainties=certainties)
        feedback = advise(assessment, findings, [answer.words for answer in rated])
        excerpt = None
        if head := self.bundle.speechllm:
            words = [word for answer in rated for word in answer.result.words]
            each = (word_audio(a.heard, a.result.words, head.settings) for a in rated if a.heard)
            excerpt = Excerpt.of(needing_work(findings), words, list(chain(*each)))
        return Scores(assessment.but(feedback=feedback), findings, excerpt, certainties)

    def _with_level(self, assessment: Assessment, evidence: OwnWords) -> Assessment:
        if not evidence.is_enough:
            return assessment.but(message=TOO_FEW_WORDS if evidence.is_short else NOTHING_NEW)
        turns = evidence.turns
        estimate = self.estimator.estimate(assessment.part, turns, *evidence.audio())
        on_topic = self.relevance.on_topic(turns) if self.relevance else None
        return assessment.but(**vars(estimate), on_topic=on_topic)
