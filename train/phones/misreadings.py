"""Errors planted by changing the text of well-read audio.

In the corpus, wrong words come almost only from weak speakers. From that alone a rater learns to
pass whatever a good voice says.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.phones.lexicon import CONSONANTS, VOWELS, Entry, Pronunciation, unstressed
from train.corpora.speechocean import RatedWord
from train.phones.clips import Clip

OTHER_SENTENCE_SHARE = 0.12
WORD_SHARE = 0.22
OTHER_WORD_SHARE = 0.35  # of the changed words; the rest have one phone changed
# Model-labelled, by the corpus's own bands.
WRONG_PHONE = 0.1
ONE_PHONE_IN_MANY, MUCH_OF_THE_WORD, OTHER_WORD, OTHER_SENTENCE = 4.5, 3.0, 2.0, 1.0


def misread(clip: Clip, other: Clip, random: np.random.Generator) -> Clip:
    """The same audio, against a text that it does not quite say. `other` lends its words."""
    lent = [entry.pronunciations[0] for entry in other.entries]
    entries, words, accuracy = list(clip.entries), list(clip.sentence.words), math.nan
    if random.random() < OTHER_SENTENCE_SHARE:
        words = [RatedWord("", OTHER_SENTENCE, p, (WRONG_PHONE,) * len(p)) for p in lent]
        entries, accuracy = [Entry("", (word.phones,)) for word in words], OTHER_SENTENCE
    else:
        for place, (entry, word) in enumerate(zip(clip.entries, clip.sentence.words, strict=True)):
            if word.accuracy < 10 or random.random() > WORD_SHARE:
                continue
            if random.random() < OTHER_WORD_SHARE:
                changed = _other_word(word, lent[random.integers(len(lent))])
            else:
                changed = _other_phone(word, entry.pronunciations[0], random)
            if not _is_among(changed.phones, entry.pronunciations):
                words[place], entries[place] = changed, Entry("", (changed.phones,))
    sentence = replace(clip.sentence, words=tuple(words), accuracy=accuracy)
    return replace(clip, sentence=sentence, entries=entries, true_pace=False, as_recorded=False)


def _other_word(said: RatedWord, phones: Pronunciation) -> RatedWord:
    shared = set(map(unstressed, said.phones))
    scores = tuple(math.nan if unstressed(phone) in shared else WRONG_PHONE for phone in phones)
    return RatedWord("", OTHER_WORD, phones, scores)


def _other_phone(said: RatedWord, phones: Pronunciation, random: np.random.Generator) -> RatedWord:
    # An unstressed vowel may sound like almost any other.
    places = [place for place, phone in enumerate(phones) if not phone.endswith("0")]
    if not places:
        return replace(said, phones=phones)
    place = places[random.integers(len(places))]
    is_vowel = unstressed(phones[place]) in VOWELS
    new = f"{random.choice(VOWELS)}1" if is_vowel else str(random.choice(CONSONANTS))
    scores = tuple(WRONG_PHONE if n == place else 2.0 for n in range(len(phones)))
    accuracy = ONE_PHONE_IN_MANY if len(phones) > 3 else MUCH_OF_THE_WORD
    return RatedWord("", accuracy, (*phones[:place], new, *phones[place + 1 :]), scores)


def _is_among(phones: Pronunciation, ways: Sequence[Pronunciation]) -> bool:
    return any(list(map(unstressed, phones)) == list(map(unstressed, way)) for way in ways)
