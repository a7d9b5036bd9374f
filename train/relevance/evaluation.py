"""Evaluate the relevance check on JLE's answers, with their own questions and with others'."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from engine.answer.own_words import Turn, own_words
from engine.bundle import Bundle, BundleError
from engine.relevance.check import Relevance
from engine.text.readings import spoken_words
from train import metrics
from train.metrics import Observation, Tally
from train.progress import progress
from train.relevance.pairs import QuestionPair, pairs

SHORT_WORDS = 30
MEASURES = ("true_flagged", "swapped_caught")


def evaluate(bundle: Bundle, data: Path, split: str) -> dict[str, float]:
    if (head := bundle.manifest.relevance) is None:
        raise BundleError(f"{bundle.folder} has no relevance check: run `oracy train relevance`")
    cases, check = pairs(data, split), Relevance(bundle, head)
    verdicts = [
        (
            check.on_topic(own_turn(p.question, p.answer)),
            check.on_topic(own_turn(p.swapped, p.answer)),
        )
        for p in progress(cases, "Judging")
    ]
    return metrics.rounded(figures(cases, verdicts))


def own_turn(question: str, answer: str) -> list[Turn]:
    """Make a turn as the engine does, without the words that repeat the question."""
    (own,) = own_words([words := answer.split()], [question])
    return [Turn(question, tuple(word for word, counts in zip(words, own, strict=True) if counts))]


def figures(
    cases: Sequence[QuestionPair], verdicts: Sequence[Sequence[bool | None]]
) -> dict[str, float]:
    """Compute the figures. Each case has two verdicts: for its true and its swapped question."""
    tally = Tally()
    for case, verdict in zip(cases, verdicts, strict=True):
        tally.add(case.speaker, _observed(case, verdict))
    short = sum(len(spoken_words(case.answer)) <= SHORT_WORDS for case in cases)
    return {"pairs": len(cases), "short_pairs": short} | tally.figures() | tally.intervals(MEASURES)


def _observed(case: QuestionPair, verdict: Sequence[bool | None]) -> Iterator[Observation]:
    length = "short" if len(spoken_words(case.answer)) <= SHORT_WORDS else "long"
    for measure, on_topic in zip(MEASURES, verdict, strict=True):
        yield measure, on_topic is False
        yield f"{length}_{measure}", on_topic is False
