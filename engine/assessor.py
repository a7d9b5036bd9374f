"""An attempt in, its assessment out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
from torch import Tensor

from engine import feedback
from engine.attempt import READ_ALOUD, Answer, Attempt
from engine.audio import SAMPLE_RATE, read_audio
from engine.bundle import Bundle
from engine.casa.estimator import Estimator
from engine.casa.own_words import own_words
from engine.casa.script import Turn
from engine.listener import Heard, Listener
from engine.phones.lexicon import dictionary
from engine.phones.readings import spoken_words
from engine.phones.scorer import PhoneScorer
from engine.quality import Quality
from engine.refusal import Refusal
from engine.report import report
from engine.result import AnswerResult, Assessment, Caution, Word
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


class Assessor:
    """Loads a bundle's models, downloading their backbones on first use. One attempt at a time."""

    def __init__(self, bundle: Bundle | None = None) -> None:
        self.bundle = bundle or Bundle.open()
        self._scorer = PhoneScorer.load(self.bundle)
        self._estimator = Estimator(self.bundle)
        self._listener = Listener(self.bundle, self._scorer)

    def assess(self, attempt: Attempt, *, scores_only: bool = False) -> Assessment:
        answers = [self._score(answer) for answer in attempt.answers]
        scored = [answer for answer in answers if answer.result.status == "scored"]
        assessment = Assessment(
            id=attempt.id,
            bundle=self.bundle.manifest.name,
            part=attempt.part,
            answers=tuple(answer.result for answer in answers),
        )
        if not scored:
            why = answers[0].result
            return assessment.but(status="refused", reason=why.reason, message=why.message)
        warnings = {warning for answer in scored for warning in answer.warnings}
        if attempt.unanswered or len(scored) < len(answers):
            warnings.add("answers_missing")
        assessment = assessment.but(warnings=tuple(sorted(warnings)))
        if all(answer.result.message for answer in scored):
            assessment = assessment.but(message=scored[0].result.message)
        elif attempt.part != READ_ALOUD:
            assessment = self._with_level(assessment, attempt, scored)
        said = [answer.words for answer in scored if answer.heard]
        return assessment.but(
            feedback=feedback.compose(assessment, said, rationale=not scores_only)
        )

    def _score(self, answer: Answer) -> _Scored:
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
        if given := answer.text or transcript:
            pronounced = self._scorer.score_read(self._scorer.look_up(given), heard.speech)
        else:
            pronounced = self._scorer.score_spoken(heard.speech)
        result = AnswerResult(
            transcript=transcript or heard.transcript,
            duration=round(len(samples) / SAMPLE_RATE, 2),
        )
        if quality.too_poor:
            words = (Word(text=w.text, start=w.start, end=w.end) for w in pronounced.of_the_text)
            result = result.but(message=quality.too_poor, words=tuple(words))
            return _Scored(result, warnings=quality.warnings)
        result, said = report(result, pronounced, heard, answer.text)
        return _Scored(result, answer.question or "", said, heard, quality.warnings)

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
        return assessment.but(**vars(estimate))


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
    return _Scored(result, answer.question or "", [Word(text=word) for word in words])


def _count(texts: Sequence[Sequence[str]]) -> int:
    return sum(bool(spoken_words(word)) for words in texts for word in words)


def _own_frames(words: Sequence[Word], heard: Heard, counted: Sequence[bool]) -> Tensor:
    """Without the frames of words that do not count: a well-rehearsed repeat earns nothing."""
    times = heard.speech.sounds.frames / FRAME_RATE
    nearest = np.searchsorted([word.end or 0 for word in words[:-1]], times, side="right")
    return heard.states[np.array(counted)[nearest]]
