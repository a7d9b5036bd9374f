"""Make training recordings, in each of the forms that the engine will be given."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.audio.samples import Samples, read_audio
from engine.audio.windows import FRAME_SAMPLES
from train import augment
from train.corpora.speechocean import Sentence

SENTENCES_PER_ANSWER = 10
SENTENCES_IN_CLASS = 2
TALKERS = 6


@dataclass(frozen=True)
class TrainingRecording:
    samples: Samples
    sentences: Sequence[Sentence]
    bounds: Sequence[int]  # frames; sentence n lies between bounds n and n + 1
    true_pace: bool = True  # false where the experts' fluency rating no longer applies


def alone(sentences: Sequence[Sentence]) -> Iterator[TrainingRecording]:
    for sentence in sentences:
        yield _join([_audio(sentence)], [sentence])


def groups(
    sentences: Sequence[Sentence], size: int, random: np.random.Generator
) -> list[list[Sentence]]:
    """Shuffle each speaker's sentences, and split them into groups."""
    speakers = defaultdict(list)
    for place in random.permutation(len(sentences)):
        speakers[sentences[place].speaker].append(sentences[place])
    return [
        own[n : n + size] for _, own in sorted(speakers.items()) for n in range(0, len(own), size)
    ]


def joined(
    sentences: Sequence[Sentence], seed: int, *, vary: bool = True
) -> Iterator[TrainingRecording]:
    """Join each speaker's sentences into long answers. `vary` changes pace, room and codec."""
    random = np.random.default_rng(seed)
    for group in groups(sentences, SENTENCES_PER_ANSWER, random):
        clips = [_audio(sentence) for sentence in group]
        yield _varied(clips, group, random) if vary else _join(clips, group)


def in_class(sentences: Sequence[Sentence], share: float, seed: int) -> Iterator[TrainingRecording]:
    """Mix a `share` of the sentences, a few at a time, with other people talking in the room."""
    random = np.random.default_rng(seed)
    for group in groups(sentences, SENTENCES_IN_CLASS, random):
        if random.random() < share:
            others = [s for s in sentences if s.speaker != group[0].speaker]
            talkers = [_audio(others[n]) for n in random.integers(len(others), size=TALKERS)]
            factor = random.uniform(0.92, 1.08)
            clips = [augment.faster(_audio(s), factor, keep_pitch=False) for s in group]
            recording = _join(clips, group)
            noisy = augment.in_classroom(recording.samples, talkers, random.uniform(10, 28), random)
            yield replace(recording, samples=noisy)


def _varied(
    clips: list[Samples], sentences: list[Sentence], random: np.random.Generator
) -> TrainingRecording:
    true_pace = random.random() < 0.5
    if not true_pace:
        factor, keep_pitch = random.uniform(0.9, 1.35), random.random() < 0.5
        clips = [augment.faster(clip, factor, keep_pitch=keep_pitch) for clip in clips]
    recording = _join(clips, sentences)
    return TrainingRecording(
        augment.rerecorded(recording.samples, random), sentences, recording.bounds, true_pace
    )


def _join(clips: Sequence[Samples], sentences: Sequence[Sentence]) -> TrainingRecording:
    bounds = np.cumsum([0, *map(len, clips)]) // FRAME_SAMPLES
    return TrainingRecording(np.concatenate(clips), sentences, bounds.tolist())


def _audio(sentence: Sentence) -> Samples:
    if sentence.audio is None:
        raise ValueError(f"{sentence.text!r} has no recording")
    return read_audio(sentence.audio)
