"""An attempt in, its assessment out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from pathlib import Path

import numpy as np
from torch import Tensor

from engine.attempt import READ_ALOUD, Answer, Attempt
from engine.audio import SAMPLE_RATE, read_audio
from engine.bundle import Bundle
from engine.casa.estimator import Estimator
from engine.casa.own_words import own_words
from engine.casa.script import Turn
from engine.explainer import Explainer, Scores
from engine.feedback.findings import Findings
from engine.feedback.tips import advise
from engine.listener import Heard, Listener
from engine.misheard import as_meant
from engine.phones.lexicon import dictionary
from engine.phones.readings import spoken_words
from engine.phones.scorer import PhoneScorer
from engine.quality import Quality
from engine.refusal import Refusal
from engine.relevance.check import Relevance
from engine.report import report
from engine.result import AnswerResult, Assessment, Caution, Word
from engine.speechllm.excerpt import Excerpt, heard_in, needing_work
from engine.timing import timing, total
from engine.windows import FRAME_RATE

MIN_WORDS = 15

TOO_FEW_WORDS = f"We need at least {MIN_WORDS} words to estimate a level. Try again and say more."
NOTHING_NEW = (
    f"We need at least {MIN_WORDS} words of your own to estimate a level. Repeated sentences and "
    "the words of the question do not count. Try again and say more."
)
MIN_ENGLISH_SHARE = 0.7  # of a typed transcript's words; the dictionary knows half of Spanish


@dataclass(frozen=True)
class _Scored:
    result: AnswerResult
    question: str = ""
    words: Sequence[Word] = ()  # as said, whatever was to be read
    heard: Heard | None = None
    warnings: tuple[Caution, ...] = ()
    certainties: Sequence[float] | None = None  # as in `Scores`


class Assessor:
    """Loads a bundle's models, downloading their backbones on first use. One attempt at a time."""

    def __init__(self, bundle: Bundle | None = None) -> None:
        self.bundle = bundle or Bundle.open()
        self._scorer = PhoneScorer.load(self.bundle)
        self._estimator = Estimator(self.bundle)
        self._listener = Listener(self.bundle, self._scorer)
        relevance = self.bundle.manifest.relevance
        self._relevance = Relevance(self.bundle, relevance) if relevance else None

    @cached_property
    def explainer(self) -> Explainer:
        """Loaded when it is first needed, so that no score waits for it."""
        return Explainer(self.bundle)

    def assess(self, attempt: Attempt, *, scores_only: bool = False) -> Assessment:
        scores = self.score(attempt)
        if scores_only or scores.assessment.status == "refused":
            return scores.assessment
        return self.explainer.explain(scores)

    def score(self, attempt: Attempt) -> Scores:
        answers = [self._score_answer(answer) for answer in attempt.answers]
        scored = [answer for answer in answers if answer.result.status == "scored"]
        assessment = Assessment(
            id=attempt.id,
            bundle=self.bundle.manifest.name,
            part=attempt.part,
            answers=tuple(answer.result for answer in answers),
        )
        if not scored:
            why = answers[0].result
            return Scores(assessment.but(status="refused", reason=why.reason, message=why.message))
        warnings = {warning for answer in scored for warning in answer.warnings}
        if attempt.unanswered or len(scored) < len(answers):
            warnings.add("answers_missing")
        assessment = assessment.but(warnings=tuple(sorted(warnings)))
        if all(answer.result.message for answer in scored):
            assessment = assessment.but(message=scored[0].result.message)
        elif attempt.part != READ_ALOUD:
            assessment = self._with_level(assessment, attempt, scored)
        return self._with_tips(assessment, answers)

    def _score_answer(self, answer: Answer) -> _Scored:
        try:
            return self._score_audio(answer, answer.audio) if answer.audio else _typed(answer)
        except Refusal as refusal:
            return _Scored(
                AnswerResult(status="refused", reason=refusal.reason, message=str(refusal))
            )

    def _score_audio(self, answer: Answer, audio: Path) -> _Scored:
        samples = read_audio(audio)
        heard = self._listener.listen(samples)
        quality = Quality.of(samples, heard)
        transcript = answer.transcript if spoken_words(answer.transcript or "") else None
        certainties = [] if transcript else heard.certainties
        if given := answer.text or transcript:
            pronounced = self._scorer.score_read(self._scorer.look_up(given), heard.speech)
        elif answer.meant:
            pronounced, certainties = as_meant(answer.meant, heard, self._scorer)
        else:
            pronounced = self._scorer.score_spoken(heard.speech)
        result = AnswerResult(
            transcript=transcript or answer.meant or heard.transcript,
            duration=round(len(samples) / SAMPLE_RATE, 2),
        )
        if quality.too_poor:
            words = (Word(text=w.text, start=w.start, end=w.end) for w in pronounced.of_the_text)
            result = result.but(message=quality.too_poor, words=tuple(words))
            return _Scored(result, warnings=quality.warnings)
        result, said = report(result, pronounced, heard, answer.text)
        return _Scored(result, answer.question or "", said, heard, quality.warnings, certainties)

    def _with_tips(self, assessment: Assessment, answers: list[_Scored]) -> Scores:
        certainties = [answer.certainties for answer in answers]
        # An answer with a message was not the text, so its labels say nothing of the learner.
        rated = [a for a in answers if a.result.fluency and not a.result.message]
        findings = Findings.of([a.result for a in rated], read=assessment.part == READ_ALOUD)
        if findings is None:
            return Scores(assessment, certainties=certainties)
        feedback = advise(assessment, findings, [answer.words for answer in rated])
        excerpt = None
        if head := self.bundle.speechllm:
            words = [word for answer in rated for word in answer.result.words]
            each = (heard_in(a.heard, a.result.words, head.settings) for a in rated if a.heard)
            excerpt = Excerpt.of(needing_work(findings), words, list(chain(*each)))
        return Scores(assessment.but(feedback=feedback), findings, excerpt, certainties)

    def _with_level(
        self, assessment: Assessment, attempt: Attempt, answers: list[_Scored]
    ) -> Assessment:
        texts = [[word.text for word in answer.words] for answer in answers]
        own = own_words(texts, [answer.question or "" for answer in attempt.answers])
        turns = [
            Turn(answer.question, tuple(compress(text, counted)))
            for answer, text, counted in zip(answers, texts, own, strict=True)
        ]
        if _count([turn.words for turn in turns]) < MIN_WORDS:
            return assessment.but(
                message=TOO_FEW_WORDS if _count(texts) < MIN_WORDS else NOTHING_NEW
            )
        recorded = [
            (a.words, a.heard, c) for a, c in zip(answers, own, strict=True) if a.heard and any(c)
        ]
        pace = total(timing(words, counted) for words, _, counted in recorded)
        # Delivery needs as many words as content does, whatever other answers were typed.
        audio = [_own_frames(*answer) for answer in recorded] if pace.words >= MIN_WORDS else []
        estimate = self._estimator.estimate(attempt.part, turns, audio, pace)
        on_topic = self._relevance.on_topic(turns) if self._relevance else None
        return assessment.but(**vars(estimate), on_topic=on_topic)


def _typed(answer: Answer) -> _Scored:
    words = (answer.transcript or "").split()
    known = [
        any(said in dictionary() for said in spoken_words(word))
        for word in words
        if any(map(str.isalpha, word))
    ]
    if len(known) >= MIN_WORDS and np.mean(known) < MIN_ENGLISH_SHARE:
        raise Refusal("not_english")
    result = AnswerResult(transcript=answer.transcript)
    return _Scored(result, answer.question or "", [Word(text=w) for w in words], certainties=[])


def _count(texts: Sequence[Sequence[str]]) -> int:
    return sum(bool(spoken_words(word)) for words in texts for word in words)


def _own_frames(words: Sequence[Word], heard: Heard, counted: Sequence[bool]) -> Tensor:
    """Without the frames of words that do not count: a well-rehearsed repeat earns nothing."""
    times = heard.speech.sounds.frames / FRAME_RATE
    nearest = np.searchsorted([word.end or 0 for word in words[:-1]], times, side="right")
    return heard.states[np.array(counted)[nearest]]
