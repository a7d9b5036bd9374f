"""Evaluate the relevance check on answers with their own questions, and with others'."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from engine.attempt import OPINION
from engine.bundle import Bundle, BundleError
from engine.relevance.check import Relevance
from engine.text.readings import spoken_words
from train import metrics
from train.corpora.errors import NoCorpusError
from train.metrics import Observation, Tally
from train.progress import progress
from train.relevance.pairs import QuestionPair, essay_pairs, own_turn, pairs

SHORT_WORDS = 30
MEASURES = ("true_flagged", "swapped_caught")


def evaluate(bundle: Bundle, data: Path, split: str) -> dict[str, float]:
    if (head := bundle.manifest.relevance) is None:
        raise BundleError(f"{bundle.folder} has no relevance check: run `oracy train relevance`")
    cases, check = pairs(data, split), Relevance(bundle, head)
    found = figures(cases, _verdicts(check, cases))
    with suppress(NoCorpusError):
        if split == "test":  # nothing may be fitted to ELLIPSE, so it has no other
            cases = essay_pairs(data)
            on_essays = figures(cases, _verdicts(check, cases))
            kept = (name for name in on_essays if name.startswith(("pairs", *MEASURES)))
            found |= {f"essay_{name}": on_essays[name] for name in kept}
    return metrics.rounded(found)


def _verdicts(check: Relevance, cases: Sequence[QuestionPair]) -> list[list[bool | None]]:
    return [
        [
            check.check(OPINION, [own_turn(question, case.answer)]).on_topic
            for question in (case.question, case.swapped)
        ]
        for case in progress(cases, "Judging")
    ]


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
