"""A slip that both recognisers plainly heard: "sheep" for "ship", or "walk" for "walked".

The raters often pass these, as the experts did. On dev, flagging them costs 0.2% of perfect words.
"""

from engine.marks import scale
from engine.phones.alignment import Placed
from engine.phones.arpabet import bare
from engine.phones.lexicon import UNSTRESSED_WORDS
from engine.phones.miscues import distance, lacks_ending
from engine.phones.panel import Opinion
from engine.phones.readings import spoken_words
from engine.phones.speech import Speech
from engine.phones.verdicts import with_issue
from engine.result import Phone, Word

# In nats: Whisper is sure of its word, it doubts the text's, and the sound agrees.
MIN_CERTAINTY, MAX_CHANCE, MIN_LEAD = -0.3, -2.0, 1.0
SLIPPED = scale.PHONE_STEPS[1] - 0.1  # Bad


def with_plain_slip(word: Word, opinion: Opinion, speech: Speech) -> Word:
    entry, there = opinion.word.entry, speech.word_at(opinion.word)
    name = " ".join(spoken_words(entry.text))
    if not there or there.entry.guessed or entry.guessed or name in UNSTRESSED_WORDS:
        return word
    slips, written = _slips(opinion.word, there), there.written
    # An ending is a token of its own, so the chance of the word's opening says nothing of it.
    doubted = None in slips.values() or written.chance_of(name) < MAX_CHANCE
    seconded = any(opinion.lead[place] > MIN_LEAD for place in slips)
    if not (seconded and doubted and written.certainty > MIN_CERTAINTY):
        return word
    phones = (_slipped(p, slips[n]) if n in slips else p for n, p in enumerate(word.phones))
    return with_issue(word.but(phones=tuple(phones)), "mispronounced")


def _slips(meant: Placed, said: Placed) -> dict[int, str | None]:
    """By place: the one phone that was said instead, or None for each of a dropped ending."""
    if not distance(said.phones, meant.entry)[1]:
        return {}
    ours, theirs = bare(meant.phones), bare(said.phones)
    if lacks_ending(said.entry, meant.entry) and ours[: len(theirs)] == theirs:
        return dict.fromkeys(range(len(theirs), len(ours)))
    if len(ours) != len(theirs):
        return {}
    place, *more = (n for n, phone in enumerate(ours) if phone != theirs[n])
    return {} if more or meant.phones[place].endswith("0") else {place: theirs[place]}


def _slipped(phone: Phone, heard: str | None) -> Phone:
    score = round(min(phone.score, SLIPPED), 2)
    label = scale.label(score, scale.PHONE_STEPS)
    return phone.but(score=score, label=label, heard=heard, dropped=heard is None)
