"""Evaluate the criteria against ELLIPSE's raters, and on pairs that differ in one thing."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from engine.assessor import Assessor
from engine.bundle import Bundle, BundleError
from engine.marks.statistics import pcc
from engine.text.sentences import sentences
from train import metrics
from train.corpora import ellipse, jle, written
from train.corpora.errors import NoCorpusError
from train.criteria.reading import CachedEstimator, typed
from train.progress import progress

ESSAY_WORDS = 250
LONG_UTTERANCE = 30  # words
MIN_SHUFFLED = 4  # sentences
MARKS = {
    "content": "overall",
    "grammar": "grammar",
    "vocabulary": "vocabulary",
    "coherence": "cohesion",
}

Rate = Callable[[str, str], dict[str, float]]  # from a text and its question, each score
Pair = tuple[str, str, str]  # a question, a text, and that text with one thing changed


def evaluate(bundle: Bundle, data: Path, split: str) -> dict[str, float]:
    """ELLIPSE has no splits. Every second essay is `test` here, and the others are `dev`."""
    if bundle.manifest.criteria is None:
        raise BundleError(f"{bundle.folder} has no criteria head: run `oracy train criteria`")
    utterances, rate = jle.corrections(data, split), rater(bundle)
    figures = contrast("mended", list(mended(utterances)), rate)
    figures |= contrast("shuffled", list(shuffled(split)), rate)
    plainer = [(row.question, row.answer, row.plainer) for row in written.plainer(split)]
    figures |= contrast("plainer", plainer, rate)
    with suppress(NoCorpusError):
        if split != "train":
            figures |= on_essays(ellipse.read(data)[split == "test" :: 2], rate)
    return metrics.rounded(figures)


def rater(bundle: Bundle) -> Rate:
    assessor = Assessor(bundle)
    assessor.estimator = CachedEstimator(bundle)

    def rate(text: str, question: str) -> dict[str, float]:
        result = assessor.analyse(typed(text, question)).result
        scores = {name: one.score for name, one in result.criteria or () if one}
        return scores | {"content": result.content} if result.content else {}

    return rate


def contrast(name: str, pairs: Sequence[Pair], rate: Rate) -> dict[str, float]:
    """Give the mean change in each score."""
    changes = defaultdict(list)
    for question, text, changed in progress(pairs, f"Scoring the {name}"):
        before, after = rate(text, question), rate(changed, question)
        for score in before.keys() & after.keys():
            changes[score].append(after[score] - before[score])
    means = {f"{name}_{score}": float(np.mean(own)) for score, own in sorted(changes.items())}
    return {f"{name}_pairs": len(changes["content"])} | means


def mended(utterances: Sequence[jle.Utterance]) -> Iterator[Pair]:
    for one in utterances:
        if len(one.said.split()) >= LONG_UTTERANCE and one.said != one.corrected:
            yield "", one.said, one.corrected


def shuffled(split: str) -> Iterator[Pair]:
    random = np.random.default_rng(0)
    for row in written.answers(split):
        words = row.answer.split()
        each = [" ".join(words[sentence]) for sentence in sentences(words)]
        if row.level and len(set(each)) >= MIN_SHUFFLED:
            mixed = each
            while mixed == each:
                mixed = [each[place] for place in random.permutation(len(each))]
            yield row.question, row.answer, " ".join(mixed)


def on_essays(essays: Sequence[ellipse.Essay], rate: Rate) -> dict[str, float]:
    """Score each essay's beginning, with no question: its prompt is only a title."""
    pairs = defaultdict(list)
    for essay in progress([one for one in essays if one.overall], "Scoring ELLIPSE"):
        scores = rate(" ".join(essay.text.split()[:ESSAY_WORDS]), "")
        for name in scores.keys() & MARKS.keys():
            if mark := getattr(essay, MARKS[name]):
                pairs[name].append((scores[name], mark))
    found = {f"ellipse_{name}_pcc": pcc(*np.array(own).T) for name, own in sorted(pairs.items())}
    return {"ellipse_essays": len(pairs["content"])} | found if found else {}
