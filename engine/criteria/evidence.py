"""What the criteria's evidence shares: quotes, lists of words, and the level to aim at."""

from collections.abc import Iterable, Sequence

from engine.answer.own_words import Said
from engine.feedback.wording import quoted
from engine.files.data_files import CEFR
from engine.language.patterns import Match
from engine.marks import scale
from engine.result import Quote
from engine.text.words import AROUND

MAX_NAMED = 4
MAX_QUOTES = 12  # of each sort, so that a long attempt is not all alight


def quote(said: Said, start: int, end: int, note: str, *, is_good: bool = True) -> Quote:
    """Quote words `start` to `end`. It stops where the transcript has other words between them."""
    places = said.places[start:end]
    run = sum(place - places[0] == n for n, place in enumerate(places))
    text = " ".join(said.words[start : start + run])
    return Quote(
        text=text.strip(AROUND) or text,
        answer=said.answer,
        word=places[0],
        note=note,
        is_good=is_good,
    )


def in_order(*sorts: Sequence[Quote]) -> tuple[Quote, ...]:
    """Keep the first few of each sort, and put them all as they were said."""
    kept = (one for sort in sorts for one in sort[:MAX_QUOTES])
    return tuple(sorted(kept, key=lambda one: (one.answer, one.word)))


def named(texts: Iterable[str]) -> str:
    """List the first few different texts, each in quotation marks."""
    different = {text.lower(): text.replace('"', "'") for text in texts}
    return quoted(list(different.values())[:MAX_NAMED])


def level_above(score: float) -> str:
    """Name the CEFR level above a score's. At the top it is C1."""
    return min(CEFR[CEFR.index(scale.level(score).rstrip("+")) + 1], "C1")


def levels_to_try(score: float, used: Sequence[Match]) -> Sequence[str]:
    """List the levels to take an example from, beginning lower if a level was not used at all."""
    aim, shown = CEFR.index(level_above(score)), {match.level for match in used}
    skipped = (rank for rank in range(CEFR.index("B1"), aim) if CEFR[rank] not in shown)
    return CEFR[next(skipped, aim) :]
