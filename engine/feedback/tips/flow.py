"""Tips on pace, pauses, fillers and repeats."""

from collections.abc import Iterator, Sequence

from engine.answer.timing import long_stops, timing, total
from engine.attempt import Seconds
from engine.feedback.findings import WELL
from engine.feedback.wording import name
from engine.fluency.rating import PER
from engine.result import FluencyMeasures, Label, Tip, Word

Said = Sequence[Sequence[Word]]  # each uninterrupted stretch of spoken words, with their times

SLOW_WORDS_A_MINUTE = 100  # the intermediate anchor
STEP_WORDS_A_MINUTE = 20
MIN_WORDS = 5
MIN_TIMES = 3  # for a habit
TOO_OFTEN = 1.5  # times as often as at the next level
HABITS = {
    "clause_pauses": "You often stopped in the middle of an idea. Finish the idea, and then stop.",
    "fillers": 'You often said "um" or "er". Think first, and then start your sentence.',
    "repeats": "You often repeated words or started again. After a small mistake, keep going.",
}
LONGER_RUNS = "You said only a few words between pauses. Say your words in longer groups."
FASTER = "You said your words slowly. Give the same answer again, a little faster."
SHORTER_PAUSES = "Your pauses were long. Think of your next words early."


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


def on_flow(
    said: Said, measures: FluencyMeasures | None = None, fluency: Label | None = None
) -> Iterator[Tip]:
    """Yield the tips. With `measures`, fluency under Good gets one, and Good gets none on pace."""
    tips = list(_on_stops(said))
    if measures:
        tips += _on_habits(measures)
    if not (measures and fluency in WELL):
        tips += _on_pace(said)
        if measures and not tips:
            tips += _on_speed(measures)
    yield from tips


def _on_habits(measures: FluencyMeasures) -> Iterator[Tip]:
    """Advise on the hesitation that is furthest over what the next level does."""
    excess = {
        text: one.value - one.next_level
        for kind, text in HABITS.items()
        if (one := getattr(measures, kind)).next_level is not None
        and one.value >= TOO_OFTEN * one.next_level
        and round(one.value * measures.syllables / PER) >= MIN_TIMES
    }
    if excess:
        yield Tip(text=max(excess, key=excess.__getitem__))


def _on_speed(measures: FluencyMeasures) -> Iterator[Tip]:
    """Advise on the measure that reaches the least of what the next level does."""
    run, rate, share = measures.run_length, measures.articulation_rate, measures.pause_share
    if run.next_level and rate.next_level and share.next_level:
        reached = {
            FASTER: rate.value / rate.next_level,
            SHORTER_PAUSES: (1 - share.value) / (1 - share.next_level),
        }
        if measures.syllables >= MIN_TIMES * run.value:  # or the answer's end cut the run short
            reached[LONGER_RUNS] = run.value / run.next_level
        if reached[text := min(reached, key=reached.__getitem__)] < 1:
            yield Tip(text=text)


def _on_stops(said: Said) -> Iterator[Tip]:
    if pauses := long_pauses(said):
        seconds, before = max(pauses, key=lambda pause: pause[0])
        opening = "You stopped for"
        if len(pauses) > 1:
            opening = f"You made {len(pauses)} long stops. The longest was"
        text = f'{opening} {seconds:.1f} seconds after "{name(before)}".'
        yield Tip(text=f"{text} Think of your next words early.", words=(name(before),))


def _on_pace(said: Said) -> Iterator[Tip]:
    if goal := pace_goal(said):
        yield Tip(
            text=f"You said {words_a_minute(said)} words a minute. Try for about {goal}. "
            "Say your words in groups, not one by one."
        )
