"""A bundle's content against JLE's grades, and its acoustic head against speechocean762's."""

from pathlib import Path

import numpy as np

from engine.assessor import Assessor
from engine.attempt import OPINION, Answer, Attempt
from engine.bundle import Bundle
from engine.casa.estimator import Estimator
from engine.timing import Timing
from train import metrics
from train.cache import CachedEncoder
from train.casa import examples
from train.corpora import jle, speechocean
from train.corpora.errors import CorpusError, NoCorpusError
from train.progress import progress
from train.takes import SENTENCES_PER_ANSWER

# About the length of a one-minute answer. Longer sections are cut to their beginning.
MIN_WORDS, MAX_WORDS = 40, 120


def evaluate(bundle: Bundle, data: Path, split: str) -> dict[str, float]:
    """On whichever of the two corpora `data` holds."""
    figures: dict[str, float] = {}
    absent = []
    for measure in (_content, _acoustic):
        try:
            figures |= measure(bundle, data, split)
        except NoCorpusError as error:
            absent.append(str(error))
    if not figures:
        raise CorpusError("; ".join(absent))
    return figures


def _acoustic(bundle: Bundle, data: Path, split: str) -> dict[str, float]:
    sentences = speechocean.read(data, split)
    estimator = Estimator(bundle)
    encoder, layers = CachedEncoder(estimator.settings.backbone), estimator.settings.layers
    answers = examples.as_recorded(sentences, SENTENCES_PER_ANSWER, encoder, layers, seed=0)
    pairs = [
        (estimator.listen(OPINION, [frames], Timing()).estimate.item(), examples.rating(group))
        for group, frames in answers
    ]
    return metrics.rounded({"acoustic_pcc": metrics.pcc(*np.array(pairs).T)})


def _content(bundle: Bundle, data: Path, split: str) -> dict[str, float]:
    """Each section is assessed as a user's transcript would be; a speaker gets their mean."""
    sections = [
        (speaker, interview, words)
        for speaker, interview in enumerate(jle.read(data, split))
        for words in map(str.split, interview.sections)
        if len(words) >= MIN_WORDS
    ]
    if not sections:
        raise CorpusError(f"{data}: JLE's {split} split has no section of {MIN_WORDS} words")
    assessor = Assessor(bundle)
    rows = []
    for speaker, interview, words in progress(sections, "Scoring"):
        answer = Answer(transcript=" ".join(words[:MAX_WORDS]))
        result = assessor.assess(Attempt(answers=(answer,)), scores_only=True)
        if result.content and result.range:
            covered = result.range[0] <= interview.score <= result.range[1]
            rows.append(
                (speaker, result.content, interview.score, covered, interview.native, len(words))
            )
    speakers, scores, marks, covered, native, lengths = np.array(rows).T
    by_speaker = [
        (scores[speakers == n].mean(), marks[speakers == n][0], native[speakers == n][0])
        for n in np.unique(speakers)
    ]
    speaker_scores, speaker_marks, speaker_native = np.array(by_speaker).T
    uncut, learners = lengths <= MAX_WORDS, native == 0
    return metrics.rounded(
        {
            "sections": len(scores),
            "speakers": len(by_speaker),
            "section_pcc": metrics.pcc(scores, marks),
            "section_rmse": metrics.rmse(scores, marks),
            "speaker_pcc": metrics.pcc(speaker_scores, speaker_marks),
            "speaker_rmse": metrics.rmse(speaker_scores, speaker_marks),
            "range_coverage": float(covered.mean()),
            "uncut_section_pcc": metrics.pcc(scores[uncut], marks[uncut]),
            "learner_section_pcc": metrics.pcc(scores[learners], marks[learners]),
            "learner_speaker_pcc": metrics.pcc(
                speaker_scores[speaker_native == 0], speaker_marks[speaker_native == 0]
            ),
        }
    )
