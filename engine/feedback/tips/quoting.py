"""Choose the sentences of a free answer that a tip can quote."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from engine.feedback.mistakes import corrected_places
from engine.feedback.wording import data, not_their_own, phrase
from engine.fluency.clauses import ends_sentence
from engine.fluency.repeats import written_repeats
from engine.result import Assessment, Quote
from engine.text.readings import spoken_words
from engine.text.sentences import sentences
from engine.text.words import is_filler

MIN_WORDS, MAX_WORDS = 3, 16
SHORT_WORDS = 8


@dataclass(frozen=True)
class Sentence:
    answer: int
    start: int  # among the transcript's space-separated words
    words: tuple[str, ...]
    is_clean: bool  # it has no filler, repeat or correction, so it can be built on

    @property
    def text(self) -> str:
        """A long one is quoted by its opening."""
        return phrase(self.words[:MAX_WORDS]) + "…" * (len(self.words) > MAX_WORDS)

    def holds(self, quote: Quote) -> bool:
        return quote.answer == self.answer and 0 <= quote.word - self.start < len(self.words)


def own_sentences(result: Assessment) -> list[Sentence]:
    """List them in order, without other voices' words or those that were read out."""
    left_out, corrected = not_their_own(result.answers), corrected_places(result.answers)
    found = []
    for number, answer in enumerate(result.answers):
        written = () if answer.message else (answer.transcript or "").split()
        for start, run in _runs(written, number, left_out):
            for span in sentences(run):
                words, first = run[span], start + span.start
                is_clean = not (
                    any((number, first + n) in corrected for n in range(len(words)))
                    or any(map(is_filler, words))
                    or written_repeats(words)
                )
                found.append(Sentence(number, first, words, is_clean))
    return found


def main_idea(own: Sequence[Sentence]) -> str:
    """Quote the first opinion, or else the first sentence."""
    opinion = re.compile(rf"\b({'|'.join(map(re.escape, data('content')['opinions']))})\b")
    ranked = sorted(_quotable(own), key=lambda one: not opinion.search(one.text.lower()))
    return ranked[0].text if ranked else ""


def short_sentence(own: Sequence[Sentence], without: Sequence[Quote] = ()) -> str:
    """Quote a short, whole sentence that has none of these quotes in it."""
    plain = (one for one in _quotable(own) if _is_short(one) and not any(map(one.holds, without)))
    return next((one.text for one in plain), "")


def unjoined_pair(own: Sequence[Sentence], links: Sequence[Quote]) -> str:
    """Quote two short sentences in a row that have no link."""
    pairs = [
        pair
        for pair in pairwise(own)
        if (pair[0].answer, pair[0].start + len(pair[0].words)) == (pair[1].answer, pair[1].start)
        and all(_is_statement(one) and _is_short(one) for one in pair)
        and not any(one.holds(link) for one in pair for link in links)
    ]
    best = min(pairs, key=lambda pair: sum(not one.is_clean for one in pair), default=None)
    return phrase([*best[0].words, *best[1].words]) if best else ""


def _runs(
    written: Sequence[str], answer: int, left_out: set[tuple[int, int]]
) -> Iterator[tuple[int, tuple[str, ...]]]:
    for is_out, run in groupby(enumerate(written), lambda pair: (answer, pair[0]) in left_out):
        if not is_out:
            places, words = zip(*run, strict=True)
            yield places[0], words


def _quotable(own: Sequence[Sentence]) -> list[Sentence]:
    each = filter(_is_statement, own)
    return sorted(each, key=lambda one: (len(one.words) > MAX_WORDS, not one.is_clean))


def _is_statement(sentence: Sentence) -> bool:
    """A question may be the task's own, and "Thank you very much" is no idea to build on."""
    said = " ".join(spoken_words(" ".join(sentence.words)))
    is_polite = any(f" {one} " in f" {said} " for one in data("content")["small_talk"])
    return len(sentence.words) >= MIN_WORDS and not (sentence.words[-1].endswith("?") or is_polite)


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.words) <= SHORT_WORDS and ends_sentence(sentence.words[-1])
