"""Measure whether errors planted in the text of real, well-read audio are named rightly."""

from collections.abc import Iterator, Sequence
from functools import partial

from rapidfuzz.distance import Levenshtein

from engine.marks.scale import WRONG_PHONE
from engine.phones.scorer import PhoneScorer, PronunciationScores
from engine.phones.speech import AlignedSpeech
from engine.result import Word
from engine.text.arpabet import bare
from train.corpora.speechocean import RatedWord, Sentence
from train.metrics import Observation
from train.phones import slips
from train.phones.misreadings import MisreadingGenerator

WELL_READ = 8
MIN_WORDS = 4


def is_well_read(sentence: Sentence) -> bool:
    perfect = all(word.accuracy == 10 for word in sentence.words)
    good = min(sentence.accuracy, sentence.fluency) >= WELL_READ
    return perfect and good and len(sentence.words) >= MIN_WORDS


def planted(
    scorer: PhoneScorer, speech: AlignedSpeech, sentence: Sentence, misreadings: MisreadingGenerator
) -> Iterator[Observation]:
    """Plant one error of each kind, each at a random word however short, and check the result."""
    if not is_well_read(sentence):
        return

    def read(*parts: Sequence[str]) -> PronunciationScores:
        text = " ".join(word for part in parts for word in part)
        return scorer.score_read(scorer.look_up(text), speech)

    text, random = sentence.text.split(), misreadings.random
    true = read(text)
    marked = partial(_marked, true)

    n = int(random.integers(len(text)))
    extra = misreadings.any_word()
    if extra.upper() not in text[max(n - 1, 0) : n + 1]:  # else it is anybody's guess which one
        yield from marked("omitted", read(text[:n], [extra], text[n:]), n)
    n = int(random.integers(len(text)))
    if text[n] not in [*text[max(n - 1, 0) : n], *text[n + 1 : n + 2]]:  # else it is a restart
        yield from marked("inserted", read(text[:n], text[n + 1 :]), n)
    n = int(random.integers(len(text)))
    if other := misreadings.other_word(sentence.words[n]):
        yield from marked("replaced", read(text[:n], [other.text], text[n + 1 :]), n)

    borrowed = slips.pick(
        [s for s in misreadings.sentences if s.text != sentence.text], random
    ).text.split()
    unread = read(text, borrowed).words[-len(borrowed) :]
    yield "planted_unread_half", all(word.issue == "omitted" for word in unread)
    accuracy = read(borrowed).accuracy
    yield "planted_other_sentence", accuracy is not None and accuracy.label in ("Worst", "Bad")

    for name, change in (("sound", misreadings.other_sound), ("ending", misreadings.ending_more)):
        n = int(random.integers(len(text)))
        if other := change(sentence.words[n]):
            words = read(text[:n], [other.text], text[n + 1 :]).of_the_text
            yield from named(name, words[n], other)


def _marked(
    true: PronunciationScores, issue: str, changed: PronunciationScores, place: int
) -> Iterator[Observation]:
    """Check that the word at `place` has the issue. An inserted one comes just before it."""
    before, after = true.of_the_text, changed.of_the_text
    if issue == "inserted":
        edges = [
            -1,
            *(n for n, w in enumerate(changed.words) if w.issue != issue),
            len(changed.words),
        ]
        found = edges[place + 1] - edges[place] > 1
    else:
        found = after[place].issue == issue
    yield f"planted_{issue}", found
    if found and true.accuracy and changed.accuracy:
        yield "planted_lower_accuracy", changed.accuracy.score < true.accuracy.score
        following = place + (issue != "omitted")
        for old, new in ((place - 1, place - 1), (following, following + len(after) - len(before))):
            if 0 <= old < len(before):
                shift = (after[new].score or 0) - (before[old].score or 0)
                yield "planted_neighbour_shift", abs(shift)


def named(kind: str, word: Word, planted: RatedWord) -> Iterator[Observation]:
    """Check the diagnosis of a word with one wrong "sound", or with no "ending"."""
    yield f"planted_{kind}_flagged", word.issue is not None
    if word.issue != "mispronounced":
        return
    said = bare(planted.said or ())
    edits = Levenshtein.editops([phone.phone for phone in word.phones], said)
    truth = {edit.src_pos: said[edit.dest_pos] for edit in edits if edit.tag == "replace"}
    if kind == "sound":
        heard = {n: phone.heard for n, phone in enumerate(word.phones) if phone.heard}
        yield "planted_sound_named", bool(heard)
        if heard:
            yield "planted_sound_named_rightly", heard.items() <= truth.items()
    else:
        wrong = {n for n, phone in enumerate(word.phones) if phone.score < WRONG_PHONE}
        ending = set(range(len(said), len(word.phones)))
        yield "planted_ending_alone", bool(wrong) and wrong <= ending
