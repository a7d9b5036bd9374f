"""The raters learned from single sentences, so a long answer is rated in pieces of that size."""

from collections.abc import Iterator, Sequence

from engine.attempt import Seconds
from engine.phones.alignment import Placed
from engine.phones.sounds import Sounds

MAX_PHRASE_WORDS = 12
MIN_PHRASE_WORDS = 3
STOPS, BREAKS = tuple(".?!"), tuple(".?!,;:")


def phrases(words: Sequence[Placed], sounds: Sounds) -> Iterator[tuple[slice, Seconds]]:
    """Each phrase with the hesitation before it. A pause at a comma or full stop is none."""

    def pause(place: int) -> Seconds:
        before, after = words[place - 1].spans[-1], words[place].spans[0]
        return sounds.seconds(*after)[0] - sounds.seconds(*before)[1]

    def mark(place: int) -> str:
        return words[place - 1].entry.text.rstrip("\"'”’)")[-1:]

    def fitness(place: int) -> float:
        return 4 * (mark(place) in STOPS) + 2 * (mark(place) in BREAKS) + min(pause(place), 1)

    start = 0
    while start < len(words):
        last = min(start + MAX_PHRASE_WORDS, len(words) - MIN_PHRASE_WORDS)
        places = range(start + MIN_PHRASE_WORDS, last + 1)
        end = next((place for place in places if mark(place) in STOPS), len(words))
        if end - start > MAX_PHRASE_WORDS:
            end = max(reversed(places), key=fitness)
        yield slice(start, end), pause(start) if start and mark(start) not in BREAKS else 0.0
        start = end
