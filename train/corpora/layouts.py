"""Detect which corpus a folder holds."""

from contextlib import suppress
from itertools import groupby
from pathlib import Path

from engine.attempt import Answer, Attempt
from engine.marks import scale
from train.corpora import jle, manifest, marked, speak_and_improve, speechocean
from train.corpora.errors import NoCorpusError
from train.corpora.marked import SPLITS, Corpus, MarkedAttempt

SENTENCES = 6  # to an attempt; enough words for a level


def with_marks(data: Path) -> Corpus:
    with suppress(NoCorpusError):
        return speak_and_improve.read(data)
    try:
        return manifest.read(data)
    except NoCorpusError as error:
        raise NoCorpusError(
            f"{data}: expected {speak_and_improve.NAME} (data/flac/) here or one level in, "
            f"or a {manifest.NAME} with `speaker` and `score` columns"
        ) from error


def is_one_sided(data: Path) -> bool:
    """Whether it holds the starter's corpora: sound with no levels, and levels with no sound."""
    with suppress(NoCorpusError):
        return not manifest.find(data)  # marks put beside them are meant to be used
    with suppress(NoCorpusError):
        return bool(speechocean.find(data) and jle.find(data, jle.INTERVIEWS))
    return False


def readings_as_marked(data: Path) -> Corpus:
    """Take speechocean762's sentences as answers and its ratings as levels, to try the code."""
    splits: dict[str, list[MarkedAttempt]] = {name: [] for name in SPLITS}
    sentences = sorted(speechocean.read(data, "train"), key=lambda sentence: sentence.speaker)
    homes = marked.split_speakers({sentence.speaker for sentence in sentences})
    for speaker, own in groupby(sentences, lambda sentence: sentence.speaker):
        some = list(own)[-SENTENCES:]
        rating = sum(sentence.total for sentence in some) / len(some) / scale.MAX_SENTENCE
        mark = scale.on_scale(scale.MIN_SCORE + rating * (scale.MAX_SCORE - scale.MIN_SCORE))
        attempt = Attempt(id=speaker, part=1, answers=tuple(Answer(audio=s.audio) for s in some))
        splits[homes[speaker]].append(MarkedAttempt(attempt, speaker, mark))
    return Corpus("speechocean762, its ratings taken as levels", splits)
