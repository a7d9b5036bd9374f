"""How far two samples of one speaker differ, which is a manifest's `retest_noise`.

python -m benchmarks.retest CORPORA
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import typer

from engine.answer.analysis import AnswerAnalysis
from engine.answer.timing import total
from engine.answer.transcriber import Transcription
from engine.assessor import Assessor
from engine.attempt import Answer, Attempt
from engine.audio.samples import SAMPLE_RATE, read_audio
from engine.bundle import Bundle
from engine.casa.estimator import Estimator, delivery_level, weighted_mean
from engine.marks.scale import ASPECTS
from engine.marks.statistics import pcc
from engine.phones.scorer import PronunciationScores
from engine.result import AnswerResult, Word
from train import metrics, recordings
from train.cache import CachedScorer
from train.casa.evaluation import MAX_WORDS, MIN_WORDS
from train.corpora import jle, speechocean
from train.corpora.speechocean import Sentence
from train.progress import progress

SHARE = 0.9
POOR = 6  # the experts' score of a word that is worth trying again
WORDS_EACH = 4  # of a speaker's, cut out and scored alone

Reading = tuple[Sentence, Transcription, PronunciationScores]


def content(bundle: Bundle, data: Path) -> Iterator[tuple[float, float]]:
    """Two sections of one interview."""
    assessor = Assessor(bundle)
    for interview in progress(jle.read(data, "test"), "Content"):
        sections = (
            words for words in map(str.split, interview.sections) if len(words) >= MIN_WORDS
        )
        answers = [Answer(transcript=" ".join(words[:MAX_WORDS])) for words in sections][:2]
        scores = [assessor.score(Attempt(answers=(a,))).assessment.content for a in answers]
        yield from combinations(filter(None, scores), 2)


def delivery(bundle: Bundle, estimator: Estimator, readings: Sequence[Reading]) -> float:
    """Of these sentences, as the short answers of one attempt."""
    said = ([word for word in read.words if word.start is not None] for *_, read in readings)
    pace = total(AnswerAnalysis(AnswerResult(), words=words).timing() for words in said)
    acoustics = estimator.acoustics(
        1, [transcription.states for _, transcription, _ in readings], pace
    )
    return delivery_level(acoustics.estimate.item(), pace, bundle.casa.delivery)


def said_alone(
    cached_scorer: CachedScorer, transcription: Transcription, word: Word
) -> float | None:
    start, end = (round(seconds * SAMPLE_RATE) for seconds in (word.start or 0, word.end or 0))
    clip = np.pad(transcription.samples[max(start - 800, 0) : end + 800], SAMPLE_RATE // 2)
    if not (speech := cached_scorer.aligned_speech(clip)):
        return None
    return (
        cached_scorer.phones.score_read(cached_scorer.phones.look_up(word.text), speech)
        .of_the_text[0]
        .score
    )


def words(
    cached_scorer: CachedScorer, readings: Sequence[Reading], random: np.random.Generator
) -> Iterator[tuple[float, float, float]]:
    """The experts' score, ours in its sentence, and ours alone. Up to half are poor words."""
    every = [
        (transcription, word, rated.accuracy)
        for sentence, transcription, read in readings
        for word, rated in zip(read.of_the_text, sentence.words, strict=True)
        if word.start is not None and len(word.phones) > 2
    ]
    shuffled = [every[n] for n in random.permutation(len(every))]
    for poor in (True, False):
        for transcription, word, mark in [w for w in shuffled if (w[2] <= POOR) == poor][
            : WORDS_EACH // 2
        ]:
            if (alone := said_alone(cached_scorer, transcription, word)) is not None:
                yield mark, word.score or 0, alone


def main(data: Path, speakers: int = 50, bundle: Path | None = None) -> None:
    opened, random = Bundle.open(bundle), np.random.default_rng(0)
    cached_scorer, estimator = CachedScorer(opened), Estimator(opened)
    sentences = speechocean.read(data, "test")
    groups = recordings.groups(sentences, len(sentences), random)
    gaps: dict[str, list[float]] = defaultdict(list)
    deliveries = []
    cut_out: list[tuple[float, float, float]] = []
    for n in progress(random.permutation(len(groups))[:speakers], "Speakers"):
        readings = [
            (sentence, transcription, read)
            for sentence in groups[n]
            if (transcription := cached_scorer.transcribe(read_audio(Path(str(sentence.audio)))))
            if (
                read := cached_scorer.phones.score_read(
                    cached_scorer.phones.look_up(sentence.text), transcription.speech
                )
            )
            if read.fluency
        ]
        first, second = (delivery(opened, estimator, readings[half::2]) for half in (0, 1))
        deliveries.append((first, second))
        for aspect in ASPECTS:
            scores = [getattr(read, aspect).score for *_, read in readings]
            gaps[aspect] += [a - b for a, b in combinations(scores, 2)]
        cut_out += words(cached_scorer, readings, random)
    contents, level = list(content(opened, data)), partial(weighted_mean, opened.casa.mean)
    gaps["delivery"], gaps["content"] = ([a - b for a, b in own] for own in (deliveries, contents))
    gaps["score"] = [level(a, c) - level(b, d) for a, b in deliveries for c, d in contents]
    marks, inside, alone = np.transpose(cut_out)
    gaps["word"] = list(alone - inside)
    figures = {f"{name}_noise": float(np.quantile(np.abs(g), SHARE)) for name, g in gaps.items()}
    figures |= {
        "words": len(marks),
        "word_in_sentence_pcc": pcc(inside, marks),
        "word_alone_pcc": pcc(alone, marks),
        "word_alone_shift": float(np.mean(gaps["word"])),
    }
    print(json.dumps(metrics.rounded(figures), indent=1))


if __name__ == "__main__":
    typer.run(main)
