"""Count an answer's syllables, pauses, fillers and repeats."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from engine.attempt import Seconds
from engine.fluency.clauses import inside_clauses
from engine.fluency.repeats import written_repeats
from engine.result import Stretch, Word
from engine.text.arpabet import is_vowel
from engine.text.words import is_filler

# A pause is a gap of 0.25 s. One near that length counts in part, so that no frame decides a score.
NO_PAUSE, WHOLE_PAUSE = 0.19, 0.31


@dataclass(frozen=True)
class FluencyCounts:
    """Totals, which add up over words and over answers."""

    syllables: float = 0
    talking: Seconds = 0
    paused: Seconds = 0  # with the fillers
    runs: float = 0  # of speech, between pauses
    clause_pauses: float = 0  # those inside a clause
    clause_paused: Seconds = 0
    fillers: float = 0
    repeats: float = 0  # and repairs

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: own + getattr(other, name) for name, own in vars(self).items()})


def count(
    words: Sequence[Word],
    counted: Sequence[bool] | None = None,
    *,
    fillers: Sequence[Stretch] = (),
    restarts: Sequence[Stretch] = (),
    interrupted: Collection[int] = (),
) -> FluencyCounts:
    """Count one answer. A word that is not `counted` is left out, with all that comes before it.

    `restarts` are the repeats that were heard and not written. `interrupted` has the places of
    the words that follow a stretch that was left out.
    """
    said = [n for n, word in enumerate(words) if word.end and not is_filler(word.text)]
    if not said:
        return FluencyCounts()
    texts, starts = [words[n].text for n in said], [words[n].start or 0 for n in said]
    typed = [word for word in words if word.end and is_filler(word.text)]  # in a given transcript
    hesitations = _before_each(starts, [*fillers, *typed])
    repeats, first_tries = np.zeros(len(said)), set()
    for first_try in written_repeats(texts):
        repeats[first_try.stop] += 1
        first_tries |= set(first_try)
    # A part of a repeat may be written, and the rest only heard.
    repeats = np.maximum(repeats, _before_each(starts, restarts))

    total = FluencyCounts()
    for n, (place, inside) in enumerate(zip(said, inside_clauses(texts), strict=True)):
        if counted is None or counted[place]:
            word, before = words[place], said[n - 1]
            if not total.runs or any(before < one <= place for one in interrupted):
                total += FluencyCounts(runs=1)
            else:
                total += _gap(starts[n] - (words[before].end or 0), inside)
            total += FluencyCounts(fillers=float(hesitations[n]), repeats=float(repeats[n]))
            total = sum(_word(word, is_first_try=n in first_tries), total)
    return total


def _before_each(starts: Sequence[Seconds], spans: Sequence[Stretch | Word]) -> np.ndarray:
    """Count the spans just before each word. The last word also gets those after it."""
    places = np.searchsorted(starts[:-1], [span.start or 0 for span in spans])
    return np.bincount(places, minlength=len(starts))


def _gap(seconds: Seconds, inside_clause: float) -> FluencyCounts:
    seconds = max(seconds, 0)
    pause = min(max((seconds - NO_PAUSE) / (WHOLE_PAUSE - NO_PAUSE), 0), 1)
    return FluencyCounts(
        talking=(1 - pause) * seconds,
        paused=pause * seconds,
        runs=pause,
        clause_pauses=inside_clause * pause,
        clause_paused=inside_clause * pause * seconds,
    )


def _word(word: Word, *, is_first_try: bool) -> Iterator[FluencyCounts]:
    # Whisper writes "they—all—sleep" as one word, however long the pauses in it.
    first, last = word.start or 0, word.end or 0
    timed = [(p.start or 0, p.end) for p in word.phones if p.end and first < p.end <= last]
    gaps = [start - end for (_, end), (start, _) in pairwise(timed) if start - end > NO_PAUSE]
    yield from (_gap(seconds, 1) for seconds in gaps)
    if not is_first_try:  # saying a thing twice makes no run longer, and no speaker faster
        yield FluencyCounts(
            syllables=sum(is_vowel(phone.phone) for phone in word.phones),
            talking=last - first - sum(gaps),
        )
