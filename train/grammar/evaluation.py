"""Evaluate corrections: against JLE's annotators with ERRANT, typed and spoken, and on others."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from engine.bundle import Bundle, BundleError
from engine.errors import OracyError
from engine.grammar.corrector import Corrector
from engine.grammar.detector import MistakeDetector
from engine.result import Correction
from engine.text.readings import spoken_words
from train import metrics
from train.corpora import jle
from train.corpora.jle import Utterance
from train.grammar import other_texts
from train.grammar.spoken import recognised
from train.metrics import Observation, Tally
from train.progress import progress

ErrantEdit = tuple[int, int, str, str]  # ERRANT's tokens, their text, and what they become
WITH_INTERVALS = ("precision", "recall", "correct_changed")


def evaluate(bundle: Bundle, data: Path, split: str) -> dict[str, float]:
    if (head := bundle.manifest.grammar) is None:
        raise BundleError(f"{bundle.folder} has no grammar head: run `oracy train grammar`")
    utterances = jle.corrections(data, split)
    annotator()
    corrector, tally = Corrector(MistakeDetector.load(bundle, head), head), Tally()
    for utterance in progress(utterances, "Correcting"):
        tally.add(utterance.speaker, typed(utterance, corrector.correct(utterance.said)))
    for utterance, transcription in recognised(bundle, utterances):
        text = transcription.transcript if transcription else ""
        corrections = corrector.correct(text, transcription.certainties) if transcription else ()
        tally.add(utterance.speaker, spoken(utterance, text, corrections))

    def corrected(text: str) -> str:
        return applied(text, corrector.correct(text))

    others = Tally()
    for speaker, found in other_texts.observations(corrected, data, split):
        others.add(speaker, found)
    names = [*WITH_INTERVALS, *(f"spoken_{name}" for name in WITH_INTERVALS)]
    figures = {"utterances": len(utterances)} | tally.figures() | tally.intervals(names)
    return metrics.rounded(figures | others.figures() | others.intervals(list(others.figures())))


def typed(utterance: Utterance, corrections: Sequence[Correction]) -> Iterator[Observation]:
    theirs = spans(utterance.said, utterance.corrected)
    ours = spans(utterance.said, applied(utterance.said, corrections))
    yield from (("precision", span in theirs) for span in ours)
    yield from (("recall", span in ours) for span in theirs)
    if utterance.said == utterance.corrected:
        yield "correct_changed", bool(corrections)


def spoken(
    utterance: Utterance, transcript: str, corrections: Sequence[Correction]
) -> Iterator[Observation]:
    """Compare words alone. An error that Whisper repaired or garbled counts as missed."""
    said, corrected, written, better = (
        " ".join(spoken_words(text))
        for text in (
            utterance.said,
            utterance.corrected,
            transcript,
            applied(transcript, corrections),
        )
    )
    theirs, ours = spans(written, corrected), spans(written, better)
    yield from (("spoken_precision", span in theirs) for span in ours)
    errors = Counter(span[2:] for span in spans(said, corrected))
    for name, found in (("spoken_recall", theirs & ours), ("spoken_errors_transcribed", theirs)):
        same = (errors & Counter(span[2:] for span in found)).total()
        yield from ((name, n < same) for n in range(errors.total()))
    if utterance.said == utterance.corrected:
        yield "spoken_correct_changed", bool(corrections)


def applied(text: str, corrections: Sequence[Correction]) -> str:
    starts = [word.start() for word in re.finditer(r"\S+", text)]
    for correction in reversed(corrections):
        start = text.index(correction.said, starts[correction.word or 0])
        text = text[:start] + correction.better + text[start + len(correction.said) :]
    return text


def spans(said: str, corrected: str) -> set[ErrantEdit]:
    if said == corrected:
        return set()
    pair = (annotator().parse(text, tokenise=True) for text in (said, corrected))
    return {(e.o_start, e.o_end, e.o_str, e.c_str) for e in annotator().annotate(*pair)}


@cache
def annotator() -> Any:
    try:
        import errant

        return errant.load("en")
    except (ImportError, OSError) as error:
        raise OracyError(
            'Corrections are measured by ERRANT. Run `pip install ".[errant]"` and '
            "`python -m spacy download en_core_web_sm`, or take that model from conda-forge."
        ) from error
