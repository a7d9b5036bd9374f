"""Make long answers from a corpus's sentences: by one speaker, or with another in the middle."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.attempt import Seconds
from engine.audio.samples import SAMPLE_RATE, Samples, read_audio
from train import augment
from train.corpora.errors import CorpusError
from train.corpora.speechocean import Sentence
from train.recordings import TALKERS, groups
from train.voices.examples import lively, trimmed

SEED = 0
LONE_SENTENCES = 15  # about 50 s
MOVED_SENTENCES = 9
SPLICED_SENTENCES, OTHER_SENTENCES = 8, 2
PAUSES: tuple[Seconds, Seconds] = 0.1, 0.8  # besides a sentence's own edges
MOVED_OCTAVES = -0.2, 0.3
CLASSROOM_DB = 15, 22
LONE = ("lively", "clean", "classroom")
SPLICED = ("alike", "unlike")  # the other speaker is of the same group, or of another
GROUPS = ("children", "women", "men")


@dataclass(frozen=True)
class MadeAnswer:
    speaker: str
    kind: str
    samples: Samples
    other: tuple[Seconds, Seconds] | None = None  # where somebody else speaks


def answers(sentences: Sequence[Sentence], grouped: Mapping[str, set[str]]) -> Iterator[MadeAnswer]:
    """Yield two lone answers and a spliced one for each speaker. The kinds take turns."""
    group = {speaker: name for name in GROUPS for speaker in grouped.get(name, ())}
    random = np.random.default_rng(SEED)
    everyone = [own for own in groups(sentences, len(sentences), random) if len(own) > 1]
    if len(everyone) < 2:
        raise CorpusError("Voices needs two speakers in each split, with two sentences each")
    for number, own in enumerate(everyone):
        speaker, rest = own[0].speaker, [some for some in everyone if some is not own]
        clips = clips_of(own[:LONE_SENTENCES])
        kind = LONE[number % len(LONE)]
        varied = [lively(clip, random) for clip in clips] if kind == "lively" else clips
        samples = joined(varied, random)
        if kind == "classroom":
            talkers = clips_of([rest[n][0] for n in random.integers(len(rest), size=TALKERS)])
            samples = augment.in_classroom(samples, talkers, random.uniform(*CLASSROOM_DB), random)
        yield MadeAnswer(speaker, kind, samples)

        alike = [some for some in rest if group.get(some[0].speaker) == group.get(speaker)]
        unlike = [some for some in rest if group.get(some[0].speaker) != group.get(speaker)]
        pool = (alike, unlike)[number % 2] or rest
        other = pool[random.integers(len(pool))]
        kind = SPLICED[group.get(other[0].speaker) != group.get(speaker)]
        theirs = joined(clips_of(other[:OTHER_SENTENCES]), random)
        samples, span = spliced(clips[:SPLICED_SENTENCES], theirs, random)
        yield MadeAnswer(speaker, kind, augment.rerecorded(samples, random), span)
        moved = _moved(clips[:MOVED_SENTENCES], np.random.default_rng([SEED, 1 + number]))
        yield MadeAnswer(speaker, "moved", moved)


def clips_of(sentences: Sequence[Sentence]) -> list[Samples]:
    return [trimmed(read_audio(sentence.audio or Path())) for sentence in sentences]


def joined(clips: Sequence[Samples], random: np.random.Generator) -> Samples:
    pauses = (random.uniform(*PAUSES, len(clips)) * SAMPLE_RATE).astype(int)
    return np.concatenate([np.pad(clip, (0, n)) for clip, n in zip(clips, pauses, strict=True)])


def spliced(
    clips: Sequence[Samples], middle: Samples, random: np.random.Generator
) -> tuple[Samples, tuple[Seconds, Seconds]]:
    """Put a sound in the middle of two or more clips. Also return its times."""
    half = len(clips) // 2
    before, after = joined(clips[:half], random), joined(clips[half:], random)
    span = len(before) / SAMPLE_RATE, (len(before) + len(middle)) / SAMPLE_RATE
    return np.concatenate([before, middle, after]), span


def _moved(clips: Sequence[Samples], random: np.random.Generator) -> Samples:
    """Give the last third one other pitch and place, which is most like a second speaker."""
    whole = joined(clips, random)
    start = 2 * len(whole) // 3
    factor = round(2 ** random.uniform(*MOVED_OCTAVES), 2)
    return np.append(whole[:start], augment.moved(augment.repitched(whole[start:], factor), random))
