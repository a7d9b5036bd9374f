"""One answer, heard and labelled."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.answer.given_transcript import mismatch
from engine.answer.misheard import as_meant
from engine.answer.report import report
from engine.answer.transcriber import TranscribedWindow, Transcriber, Transcription
from engine.attempt import Answer
from engine.audio.samples import SAMPLE_RATE, read_audio
from engine.audio.screening import check_file, refused_answer
from engine.bundle import Bundle
from engine.errors import Refusal
from engine.phones.lexicon import dictionary
from engine.phones.scorer import PhoneScorer
from engine.result import AnswerResult, Caution, Word
from engine.text.readings import spoken_words

MIN_WORDS = 15
MIN_ENGLISH_SHARE = 0.7  # of a typed transcript's words; the dictionary knows half of Spanish


@dataclass(frozen=True)
class AnswerAnalysis:
    result: AnswerResult
    question: str = ""
    words: Sequence[Word] = ()  # as said, whatever was to be read
    heard: Transcription | None = None
    warnings: tuple[Caution, ...] = ()
    certainties: Sequence[float] | None = None  # as in `Scores`


class AnswerScorer:
    def __init__(self, bundle: Bundle) -> None:
        self._scorer = PhoneScorer.load(bundle)
        self.listener = Transcriber(bundle, self._scorer)

    def score(self, answer: Answer, ahead: Sequence[TranscribedWindow] = ()) -> AnswerAnalysis:
        try:
            return self._score_audio(answer, answer.audio, ahead) if answer.audio else typed(answer)
        except Refusal as refusal:
            return AnswerAnalysis(refused_answer(refusal))

    def _score_audio(
        self, answer: Answer, audio: Path, ahead: Sequence[TranscribedWindow]
    ) -> AnswerAnalysis:
        check_file(audio)
        samples = read_audio(audio)
        heard = self.listener.listen(samples, ahead)
        quality = heard.quality
        transcript = answer.transcript if spoken_words(answer.transcript or "") else None
        result = AnswerResult(
            transcript=transcript or answer.meant or heard.transcript,
            duration=round(len(samples) / SAMPLE_RATE, 2),
        )
        claimed = None if answer.text or quality.too_poor else transcript or answer.meant
        if claimed and (message := mismatch(self._scorer.look_up(claimed), heard.speech)):
            unsaid = tuple(Word(text=text) for text in claimed.split())
            return AnswerAnalysis(
                result.but(message=message, words=unsaid), warnings=quality.warnings
            )
        certainties = [] if transcript else heard.certainties
        if given := answer.text or transcript:
            pronounced = self._scorer.score_read(self._scorer.look_up(given), heard.speech)
        elif answer.meant:
            pronounced, certainties = as_meant(answer.meant, heard, self._scorer)
        else:
            pronounced = self._scorer.score_spoken(heard.speech)
        if quality.too_poor:
            words = (Word(text=w.text, start=w.start, end=w.end) for w in pronounced.of_the_text)
            result = result.but(message=quality.too_poor, words=tuple(words))
            return AnswerAnalysis(result, warnings=quality.warnings)
        result, said = report(result, pronounced, heard, answer.text)
        return AnswerAnalysis(
            result, answer.question or "", said, heard, quality.warnings, certainties
        )


def typed(answer: Answer) -> AnswerAnalysis:
    words = (answer.transcript or "").split()
    known = [
        any(said in dictionary() for said in spoken_words(word))
        for word in words
        if any(map(str.isalpha, word))
    ]
    if len(known) >= MIN_WORDS and np.mean(known) < MIN_ENGLISH_SHARE:
        raise Refusal("not_english")
    result = AnswerResult(transcript=answer.transcript)
    return AnswerAnalysis(
        result, answer.question or "", [Word(text=w) for w in words], certainties=[]
    )
