"""Tips on pace and pauses."""

from collections.abc import Iterator, Sequence

from engine.answer.timing import long_stops, timing, total
from engine.attempt import Seconds
from engine.feedback.wording import name
from engine.result import Tip, Word

Said = Sequence[Sequence[Word]]  # each answer's spoken words, with their times

SLOW_WORDS_A_MINUTE = 100  # the intermediate anchor
STEP_WORDS_A_MINUTE = 20
MIN_WORDS = 5


def words_a_minute(said: Said) -> int | None:
    pace = total(map(timing, said))
    return round(60 * pace.words_per_second) if pace.words >= MIN_WORDS else None


def pace_goal(said: Said) -> int | None:
    """Return the words a minute that a slow speaker should aim for, and None for others."""
    pace = words_a_minute(said)
    return round(pace + STEP_WORDS_A_MINUTE, -1) if pace and pace < SLOW_WORDS_A_MINUTE else None


def long_pauses(said: Said) -> list[tuple[Seconds, Word]]:
    """List the long stops in all answers, each with the word before it."""
    return [stop for answer in said for stop in long_stops(answer)]


def on_flow(said: Said) -> Iterator[Tip]:
    if pauses := long_pauses(said):
        seconds, before = max(pauses, key=lambda pause: pause[0])
        opening = "You stopped for"
        if len(pauses) > 1:
            opening = f"You made {len(pauses)} long stops. The longest was"
        text = f'{opening} {seconds:.1f} seconds after "{name(before)}".'
        yield Tip(text=f"{text} Think of your next words early.", words=(name(before),))
    if goal := pace_goal(said):
        yield Tip(
            text=f"You said {words_a_minute(said)} words a minute. Try for about {goal}. "
            "Say your words in groups, not one by one."
        )
