"""Synthetic native speech, with slips planted in it.

The corpus has no native speakers, few words, and experts who pass "sink" for "think". From it alone
the recogniser learns to hear the word that it expects.
"""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from engine.audio.samples import SAMPLE_RATE, Samples
from engine.audio.windows import FRAME_SAMPLES
from engine.phones import accents
from engine.phones.lexicon import UNSTRESSED_WORDS, Entry, dictionary
from engine.text.arpabet import Pronunciation, bare
from engine.tts.voice import Voice
from train import augment
from train.cache import cached
from train.corpora.speechocean import RatedWord, Sentence
from train.phones import slips
from train.recordings import TrainingRecording

NATIVE_RATING = 9.7  # assumed for a synthetic native voice, about the corpus's best speaker
SENTENCES_PER_RECORDING = (1, 1, 2, 4)
NEW_WORD_SHARE = 0.45  # of the words that carry meaning
SLIP_SHARES = (0.0, 0.15, 0.35, 0.5)  # of those words; each recording has one of these
DRILLED_SHARES = {"TH": 0.55, "DH": 0.2, "V": 0.3, "SH": 0.3}
VARIETY = 0.6


def native(
    name: str, texts: Sequence[str], count: int, whisper: str, seed: int, *, drill: bool = False
) -> Iterator[TrainingRecording]:
    """Synthesise `count` of the corpus's `texts`. A recording is one `Sentence`, however long.

    The texts are reworded, except in a `drill`. A drill puts the commonest slips where the context
    hides them: "I sink so".
    """
    random, voice = np.random.default_rng(seed), Voice(name)
    known = [t.lower().split() for t in texts if all(w in dictionary() for w in t.lower().split())]
    if drill:
        known = [text for text in known if any("TH" in dictionary()[w][0] for w in text)] or known
    while count > 0:
        clips: list[Samples] = []
        words: list[RatedWord] = []
        share = slips.pick(SLIP_SHARES, random)
        for _ in range(min(count, slips.pick(SENTENCES_PER_RECORDING, random))):
            text = slips.pick(known, random)
            written = [word if drill else _reworded(word, whisper, random) for word in text]
            meant = [dictionary()[word][0] for word in written]
            said = [
                _drilled(word, phones, random) if drill else _slip(word, phones, share, random)
                for word, phones in zip(written, meant, strict=True)
            ]
            written[-1] += "."
            entries = [Entry(word, (phones,)) for word, phones in zip(written, said, strict=True)]
            pace = random.uniform(0.8, 1.2)
            clip = cached(partial(voice.say, entries, pace, VARIETY), name, entries, pace, VARIETY)
            clips.append(np.pad(clip, random.integers(SAMPLE_RATE // 4, size=2)))
            words += map(partial(_rated, name), written, meant, said)
        count -= len(clips)
        # Resampled, one voice stands for speakers large and small.
        samples = augment.faster(np.concatenate(clips), random.uniform(0.88, 1.3), keep_pitch=False)
        accuracy = float(np.mean([word.accuracy for word in words])) / 10
        top = NATIVE_RATING
        sentence = Sentence(name, tuple(words), top * accuracy**2, top, top, top)
        yield TrainingRecording(
            augment.rerecorded(samples, random), [sentence], [0, len(samples) // FRAME_SAMPLES]
        )


def _reworded(word: str, whisper: str, random: np.random.Generator) -> str:
    if word in UNSTRESSED_WORDS or random.random() > NEW_WORD_SHARE:
        return word
    # The shorter of two: a phone recogniser learns most from words that are easily confused.
    return min((slips.pick(slips.vocabulary(whisper), random) for _ in range(2)), key=len)


def _slip(
    word: str, phones: Pronunciation, share: float, random: np.random.Generator
) -> Pronunciation:
    if word in UNSTRESSED_WORDS or random.random() > share:
        return phones
    kinds = [slips.without_ending(phones), slips.moved_stress(phones, random)]
    said = next((k for k in kinds if k != phones and random.random() < 0.35), None)
    return _if_wrong(word, phones, said or slips.wrong_sound(phones, random))


def _drilled(word: str, phones: Pronunciation, random: np.random.Generator) -> Pronunciation:
    for place, phone in enumerate(phones):
        if random.random() < DRILLED_SHARES.get(phone, 0):
            instead = slips.pick(slips.CONFUSIONS[phone][:1] + slips.CONFUSIONS[phone], random)
            return _if_wrong(word, phones, (*phones[:place], instead, *phones[place + 1 :]))
    if word not in UNSTRESSED_WORDS and word.endswith(("s", "ed")) and random.random() < 0.4:
        return _if_wrong(word, phones, slips.without_ending(phones))
    return phones


def _if_wrong(word: str, phones: Pronunciation, said: Pronunciation) -> Pronunciation:
    others = [way for way in dictionary()[word] if way != phones]
    return phones if bare(said) in map(bare, others) else said


def _rated(voice: str, text: str, meant: Pronunciation, said: Pronunciation) -> RatedWord:
    if voice.startswith("en_GB"):
        meant, said = accents.without_r(meant), accents.without_r(said)
    return slips.rated(text, meant, said)
