"""Find where a speaker says something again, or goes back to mend it."""

from collections.abc import Iterator, Sequence

from engine.fluency.clauses import (
    AUXILIARIES,
    DETERMINERS,
    PREPOSITIONS,
    SUBJECTS,
    ends_sentence,
    letters,
    parts,
)

MAX_WORDS = 10  # of one repeat
MIN_STEM = 2
ENDINGS = ("s", "es", "d", "ed", "ing")
DOUBLED = frozenset("very really so many no yes yeah ok okay bye ha had that long much".split())
SMALL_WORDS = DETERMINERS | SUBJECTS | AUXILIARIES | PREPOSITIONS


def written_repeats(texts: Sequence[str]) -> list[range]:
    """Find the places of each first try: the first "I go" of "I go I go" or of "I go I goes"."""
    places = [place for place, text in enumerate(texts) for _ in parts(text)]
    split = [part for text in texts for part in parts(text)]
    words, found, start = [letters(part) for part in split], [], 0
    while start < len(words):
        if size := next(_tries(split, words, start), 0):
            found.append(range(places[start], places[start + size]))
        start += size or 1
    return found


def _tries(texts: Sequence[str], words: Sequence[str], start: int) -> Iterator[int]:
    """Yield the length of each first try that could begin here."""
    for size in range(1, min(MAX_WORDS, (len(words) - start) // 2) + 1):
        again = start + size
        first, second = words[start:again], words[again : again + size]
        if first[:-1] != second[:-1] or not first[0][:1].isalpha():
            continue
        if ends_sentence(texts[again - 1]):
            # "I like my dog. My dog is big." repeats nothing, unlike a whole sentence said twice.
            whole = size > 1 and (not start or ends_sentence(texts[start - 1]))
            yield from [size] * (whole and first == second)
        elif any(map(ends_sentence, texts[start:again])):
            continue
        elif first == second:
            yield from [size] * (size > 1 or first[0] not in DOUBLED)
        elif _is_mended(first[-1], second[-1], alone=size == 1):
            yield size


def _is_mended(said: str, better: str, *, alone: bool) -> bool:
    """Whether a word gave way to another form of itself, or to another small word of its kind."""
    if {said, better} <= SMALL_WORDS:
        return not alone or any({said, better} <= kind for kind in (DETERMINERS, SUBJECTS))
    short, long = sorted((said, better), key=len)
    return len(short) >= MIN_STEM and long.removeprefix(short) in ENDINGS and long.startswith(short)
