"""An attempt in, its assessment out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from torch import Tensor

from engine import feedback
from engine.attempt import READ_ALOUD, Answer, Attempt
from engine.audio import SAMPLE_RATE, Samples, read_audio
from engine.bundle import Bundle
from engine.casa.estimator import Estimate, Estimator
from engine.casa.own_words import own_words
from engine.casa.script import Turn
from engine.listener import Heard, Listener
from engine.phones.readings import spoken_words
from engine.phones.scorer import PhoneScorer
from engine.refusal import Refusal
from engine.result import AnswerResult, Assessment, Caution, Word
from engine.timing import timing, total
from engine.windows import FRAME_RATE

MIN_WORDS = 15
NOISY_DB = 15.0
CLIPPED_SHARE = 0.01

TOO_FEW_WORDS = f"We need at least {MIN_WORDS} words to estimate a level. Try again and say more."
NOTHING_NEW = (
    f"We need at least {MIN_WORDS} words of your own to estimate a level. Repeated sentences and "
    "the words of the question do not count. Try again and say more."
)
ANOTHER_TEXT = (
    "We could not find the words of the text in this recording. Read the text as it is written."
)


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
        self._scorer = PhoneScorer(self.bundle)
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
        if attempt.part != READ_ALOUD:
            assessment = self._with_level(assessment, attempt, scored)
        elif not any(answer.result.fluency for answer in scored):
            assessment = assessment.but(message=ANOTHER_TEXT)
        return assessment.but(feedback=feedback.compose(assessment, rationale=not scores_only))

    def _score(self, answer: Answer) -> _Scored:
        question = answer.question or ""
        if answer.audio is None:
            words = [Word(text=word) for word in (answer.transcript or "").split()]
            return _Scored(AnswerResult(transcript=answer.transcript), question, words)
        try:
            samples = read_audio(answer.audio)
            heard = self._listener.listen(samples)
        except Refusal as refusal:
            return _Scored(
                AnswerResult(status="refused", reason=refusal.reason, message=str(refusal))
            )
        given = answer.text or answer.transcript
        placed = (
            self._scorer.place(self._scorer.look_up(given), heard.sounds) if given else heard.words
        )
        pronounced = self._scorer.score(placed, heard.sounds)
        pace = timing(pronounced.words)
        result = AnswerResult(
            transcript=answer.transcript or heard.transcript,
            duration=round(len(samples) / SAMPLE_RATE, 2),
            silence_ratio=round(pace.silence_ratio, 2) if pace.words else None,
            words_per_second=round(pace.words_per_second, 2) if pace.words else None,
            accuracy=pronounced.accuracy,
            fluency=pronounced.fluency,
            prosody=pronounced.prosody,
            words=pronounced.words,
        )
        said = [word for word in pronounced.words if word.start is not None]
        return _Scored(result, question, said, heard, _warnings(samples, heard))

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
        estimate: Estimate = self._estimator.estimate(attempt.part, turns, audio, pace)
        return assessment.but(**vars(estimate))


def _count(texts: Sequence[Sequence[str]]) -> int:
    return sum(len(spoken_words(" ".join(words))) for words in texts)


def _own_frames(words: Sequence[Word], heard: Heard, counted: Sequence[bool]) -> Tensor:
    """Without the frames of words that do not count: a well-rehearsed repeat earns nothing."""
    times = heard.sounds.frames / FRAME_RATE
    nearest = np.searchsorted([word.end or 0 for word in words[:-1]], times, side="right")
    return heard.states[np.array(counted)[nearest]]


def _warnings(samples: Samples, heard: Heard) -> tuple[Caution, ...]:
    size = np.abs(samples)
    clipped = np.count_nonzero(size > 0.97 * size.max()) / (
        heard.sounds.sounding.sum() * SAMPLE_RATE / FRAME_RATE
    )
    found: dict[Caution, bool] = {
        "noisy": heard.signal_to_noise < NOISY_DB,
        "clipped": clipped > CLIPPED_SHARE,
    }
    return tuple(name for name, present in found.items() if present)
