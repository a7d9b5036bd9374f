"""Check that a transcript given with a recording could be what was said in it."""

from collections.abc import Sequence

from rapidfuzz.distance import LCSseq
from rapidfuzz.fuzz import partial_ratio

from engine.phones.lexicon import Entry
from engine.phones.speech import AlignedSpeech
from engine.text.arpabet import BLANK, phone_ids

# On speechocean762's least clear speakers, a true transcript had about 1.3 times the phones that
# were heard at most. From 40 phones on, its resemblance was nearly always over 0.25; another
# text's was about 0.04.
MAX_PHONES_PER_HEARD, SPARE_PHONES = 1.3, 20
MIN_RESEMBLANCE, MIN_PHONES_TO_COMPARE = 0.13, 40

TOO_MANY_WORDS = (
    "The transcript has more words than were said in this recording, so it was not judged. "
    "Check that it holds only what was said."
)
OTHER_WORDS = (
    "The transcript does not match what was said in this recording, so it was not judged. "
    "Check that the two belong together."
)


def mismatch(entries: Sequence[Entry], speech: AlignedSpeech) -> str | None:
    """Return a message if the words do not fit the speech. Pace and silence are ignored."""
    sayable = [entry for entry in entries if entry.pronunciations]
    heard = (
        [phone for phone in speech.sounds.onsets.tolist() if phone != BLANK],
        [phone for word in speech.words for phone in phone_ids(word.phones)],
    )
    fewest = sum(min(map(len, entry.pronunciations)) for entry in sayable)
    if fewest > MAX_PHONES_PER_HEARD * max(map(len, heard)) + SPARE_PHONES:
        return TOO_MANY_WORDS
    phones = [phone for entry in sayable for phone in phone_ids(entry.pronunciations[0])]
    if len(phones) < MIN_PHONES_TO_COMPARE:
        return None
    return (
        None if any(_resemblance(phones, one) >= MIN_RESEMBLANCE for one in heard) else OTHER_WORDS
    )


def _resemblance(given: list[int], heard: list[int]) -> float:
    """Measure the phones shared in order: 1 if all, 0 if no more than with `given` reversed."""
    chance = LCSseq.similarity(given[::-1], heard)
    room = max(min(len(given), len(heard)) - chance, len(given) / 2)
    overall = (LCSseq.similarity(given, heard) - chance) / room
    if overall >= MIN_RESEMBLANCE or len(heard) < 2 * len(given):
        return overall
    # A long recording holds any short text's phones by chance, so look at its likeliest stretch.
    found, by_chance = (partial_ratio(one, heard) for one in (given, given[::-1]))  # percentages
    return (found - by_chance) / max(100 - by_chance, 1)
