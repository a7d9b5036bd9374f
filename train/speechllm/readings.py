"""speechocean762's sentences as the engine scores them, with the experts' labels beside."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import Tensor

from engine.answer.listener import Heard
from engine.audio.samples import read_audio
from engine.bundle import SpeechLlmSettings
from engine.feedback.findings import Findings
from engine.marks import scale
from engine.marks.scale import ASPECTS, Label
from engine.phones.scorer import PhoneScorer, Pronounced
from engine.result import Word
from engine.speechllm.excerpt import MAX_PHONES, Excerpt, heard_in, needing_work
from train.cache import Served
from train.corpora.speechocean import RatedWord, Sentence, folds
from train.phones.matching import expert_scores
from train.phones.misreadings import Misreader
from train.progress import progress


@dataclass(frozen=True)
class Reading:
    speaker: str
    findings: Findings  # the phone scorer's
    sounds: Sequence[Tensor]  # of each of its words
    marks: Sequence[Label | None] | None = None  # the experts', for each row of `of_the_text`

    @property
    def of_the_text(self) -> Excerpt:
        return self._excerpt([word for word in self.findings.words if word.issue != "inserted"])

    @property
    def as_served(self) -> tuple[Excerpt, Findings]:
        return self._excerpt(needing_work(self.findings)), self.findings

    def _excerpt(self, words: Sequence[Word]) -> Excerpt:
        return Excerpt.of(words, self.findings.words, self.sounds)


def for_training(
    served: Served,
    corpus: Sequence[Sentence],
    settings: SpeechLlmSettings,
    misread_share: float,
    random: np.random.Generator,
) -> Iterator[Reading]:
    """Each scored by raters that never saw its speaker, and some again with miscues planted."""
    groups = folds(corpus, served.scorer.settings.raters)
    scorers = {name: served.scorer.blind_to(n) for n, fold in enumerate(groups) for name in fold}
    misreader = Misreader(list(corpus), served.scorer.settings.backbone, random)
    for sentence in progress(corpus, "Listening"):
        scorer = scorers[sentence.speaker]
        if heard := listen(served, sentence):
            found = [marked(scorer, heard, sentence, settings)]
            if random.random() < misread_share:
                read = scorer.score_read(
                    scorer.look_up(_misread(sentence, misreader)), heard.speech
                )
                found.append(unmarked(sentence.speaker, read, heard, settings))
            yield from filter(None, found)


def listen(served: Served, sentence: Sentence) -> Heard | None:
    return served.listen(read_audio(Path(str(sentence.audio))))


def marked(
    scorer: PhoneScorer, heard: Heard, sentence: Sentence, settings: SpeechLlmSettings
) -> Reading | None:
    read = scorer.score_read(scorer.look_up(sentence.text), heard.speech)
    marks = [_label(getattr(sentence, aspect), scale.SENTENCE_STEPS) for aspect in ASPECTS]
    for word, rated in zip(read.of_the_text, sentence.words, strict=True):
        marks += _marks(word, rated) if word.label else []
    found = unmarked(sentence.speaker, read, heard, settings)
    return found and Reading(found.speaker, found.findings, found.sounds, marks)


def unmarked(
    speaker: str, scored: Pronounced, heard: Heard, settings: SpeechLlmSettings
) -> Reading | None:
    """None if nothing of the text was found."""
    if not scored.fluency:
        return None
    words = tuple(word for word in scored.words if word.label)
    labels = {aspect: getattr(scored, aspect).label for aspect in ASPECTS}
    return Reading(speaker, Findings(labels, words), heard_in(heard, words, settings))


def _marks(word: Word, rated: RatedWord) -> list[Label | None]:
    scores = expert_scores(tuple(phone.phone for phone in word.phones), rated)[:MAX_PHONES]
    phones = (_label(score, scale.PHONE_STEPS) for score in scores)
    return [_label(rated.accuracy, scale.WORD_STEPS), *phones]


def _label(score: float, steps: tuple[float, ...]) -> Label | None:
    return None if math.isnan(score) else scale.label(score, steps)


def _misread(sentence: Sentence, misreader: Misreader) -> str:
    """A text in which the reader will seem to have skipped, added or replaced words."""
    words, random = sentence.text.split(), misreader.random
    for _ in range(random.integers(1, 3)):
        place, (dropped, new) = random.integers(len(words)), random.choice([(0, 1), (1, 0), (1, 1)])
        if len(words) > 1:
            words[place : place + dropped] = [misreader.any_word()] * new
    return " ".join(words)
