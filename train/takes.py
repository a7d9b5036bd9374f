"""Training recordings, in each of the forms that the engine will be given."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.audio import SAMPLE_RATE, Samples, read_audio
from engine.phones.lexicon import Entry, dictionary
from engine.voice import Voice
from engine.windows import FRAME_SAMPLES
from train import augment
from train.cache import cached
from train.corpora.speechocean import RatedWord, Sentence

SENTENCES_PER_ANSWER = 10
NATIVE_RATING = 9.7  # assumed for a synthetic native voice, about the corpus's best speaker


@dataclass(frozen=True)
class Take:
    samples: Samples
    sentences: Sequence[Sentence]
    bounds: Sequence[int]  # frames; sentence n lies between bounds n and n + 1
    true_pace: bool = True  # false where the experts' fluency rating no longer applies


def alone(sentences: Sequence[Sentence]) -> Iterator[Take]:
    for sentence in sentences:
        yield _join([_audio(sentence)], [sentence])


def groups(
    sentences: Sequence[Sentence], size: int, random: np.random.Generator
) -> list[list[Sentence]]:
    """Each speaker's sentences, shuffled and dealt into groups."""
    speakers = defaultdict(list)
    for place in random.permutation(len(sentences)):
        speakers[sentences[place].speaker].append(sentences[place])
    return [
        own[n : n + size] for _, own in sorted(speakers.items()) for n in range(0, len(own), size)
    ]


def joined(sentences: Sequence[Sentence], seed: int, *, vary: bool = True) -> Iterator[Take]:
    """Each speaker's sentences as long answers. Varied, they change pace, room and codec."""
    random = np.random.default_rng(seed)
    for group in groups(sentences, SENTENCES_PER_ANSWER, random):
        clips = [_audio(sentence) for sentence in group]
        yield _varied(clips, group, random) if vary else _join(clips, group)


def native(name: str, texts: Sequence[str], count: int, seed: int) -> Iterator[Take]:
    """A synthetic voice reading as a perfect example: the corpus has no native speakers."""
    random, voice = np.random.default_rng(seed), Voice(name)
    known = [t.lower().split() for t in texts if all(w in dictionary() for w in t.lower().split())]
    vocabulary = [word for word in dictionary() if word.isalpha() and word[-3:] in _ENDINGS]
    while count > 0:
        clips, sentences = [], []
        for _ in range(min(count, random.choice([1, 3, 6]))):
            words = list(known[random.integers(len(known))])
            # The corpus's words are short and plain.
            words.insert(random.integers(1, len(words) + 1), str(random.choice(vocabulary)))
            phones = [dictionary()[word][0] for word in words]
            written = [*words[:-1], words[-1] + "."]
            entries = [Entry(w, (p,)) for w, p in zip(written, phones, strict=True)]
            pace = random.uniform(0.85, 1.2)
            clip = cached(partial(voice.say, entries, pace), name, entries, pace)
            clips.append(np.pad(clip, random.integers(SAMPLE_RATE // 4, size=2)))
            rated = (RatedWord(w, 10, p, (2,) * len(p)) for w, p in zip(words, phones, strict=True))
            top = NATIVE_RATING
            sentences.append(Sentence(name, tuple(rated), top, top, top, top))
        count -= len(clips)
        yield _varied(clips, sentences, random)


_ENDINGS = frozenset(["ion", "ity", "ure", "ous", "ate", "ent", "ble", "lly", "ted", "ive", "ies"])


def _varied(clips: list[Samples], sentences: list[Sentence], random: np.random.Generator) -> Take:
    true_pace = random.random() < 0.5
    if not true_pace:
        factor, keep_pitch = random.uniform(0.9, 1.35), random.random() < 0.5
        clips = [augment.faster(clip, factor, keep_pitch=keep_pitch) for clip in clips]
    take = _join(clips, sentences)
    return Take(augment.rerecorded(take.samples, random), sentences, take.bounds, true_pace)


def _join(clips: Sequence[Samples], sentences: Sequence[Sentence]) -> Take:
    bounds = np.cumsum([0, *map(len, clips)]) // FRAME_SAMPLES
    return Take(np.concatenate(clips), sentences, bounds.tolist())


def _audio(sentence: Sentence) -> Samples:
    if sentence.audio is None:
        raise ValueError(f"{sentence.text!r} has no recording")
    return read_audio(sentence.audio)
