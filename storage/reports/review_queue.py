"""What a teacher has still to mark, with what most needs their ear first."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from operator import attrgetter
from statistics import fmean

from storage.attempts.hand_ins import HandIn
from storage.classes.classes import ClassRegister

FEW_WORDS = 40
EARLIER = 3  # assignments that a result is compared with
SHARP_LEVEL, SHARP_PERCENT = 0.75, 20  # well beyond the noise between two tries
HANDED_IN = attrgetter("created_at")
REFUSALS: dict[object, str] = {
    "missing": "Missing file",
    "unreadable": "Unreadable file",
    "no_speech": "No speech",
    "too_short": "Too short",
    "too_long": "Too long",
    "not_english": "Not in English",
}
WARNINGS = {"noisy": "Noisy", "clipped": "Too loud", "answers_missing": "Answers missing"}


class Urgency(IntEnum):
    OFF_TOPIC, UNCERTAIN, CHANGED, USUAL = range(4)


@dataclass(frozen=True)
class WaitingHandIn:
    hand_in: HandIn
    learner: str  # their name
    reasons: dict[str, Urgency]


def waiting(
    registers: Iterable[ClassRegister], *, blind: bool, assignment_id: str | None = None
) -> list[WaitingHandIn]:
    """Blind, it is in the order of handing in: any other would tell what the model thinks."""
    found = []
    for register in registers:
        for member in register.learners:
            own = [register.work(member.person.id, one) for one in register.assignments]
            counted = [] if blind else counting(register, member.person.id)
            found += [
                WaitingHandIn(one, member.label, {} if blind else reasons(one, counted))
                for work in own
                if assignment_id in (None, work.assignment.id) and (one := work.to_review)
            ]
    return sorted(
        found, key=lambda w: (min(w.reasons.values(), default=Urgency.USUAL), w.hand_in.created_at)
    )


def counting(register: ClassRegister, learner_id: str) -> list[HandIn]:
    """Those that count and have an estimate to go by, oldest first."""
    each = (register.work(learner_id, one).counting for one in register.assignments)
    return sorted(
        (one for one in each if one and one.estimate is not None and not one.off_topic),
        key=HANDED_IN,
    )


def reasons(one: HandIn, counted: Sequence[HandIn]) -> dict[str, Urgency]:
    """`counted` is its learner's `counting`."""
    found = {"May be off topic": Urgency.OFF_TOPIC} if one.off_topic else {}
    found |= dict.fromkeys(_doubts(one), Urgency.UNCERTAIN)
    earlier = _earlier(one, counted)
    if earlier and one.estimate is not None:
        gain = one.estimate - fmean(earlier)
        if abs(gain) >= (SHARP_PERCENT if one.assignment.reading else SHARP_LEVEL):
            found[f"Much {'higher' if gain > 0 else 'lower'} than before"] = Urgency.CHANGED
    return found


def _doubts(one: HandIn) -> Iterator[str]:
    if one.estimate is None and not one.scoring:
        yield REFUSALS.get(one.summary and one.summary.reason, "The model could not tell")
    elif one.summary and not one.assignment.reading and one.summary.words < FEW_WORDS:
        yield "Short answer"
    yield from (WARNINGS[warning] for warning in (one.summary.warnings if one.summary else ()))


def _earlier(one: HandIn, counted: Sequence[HandIn]) -> list[float]:
    """The model's own, since a teacher's marks may all be higher or lower than its levels."""
    before = reversed(counted[: bisect_left(counted, one.created_at, key=HANDED_IN)])
    alike = (
        other.estimate or 0
        for other in before
        if other.assignment.id != one.assignment.id
        and other.assignment.reading == one.assignment.reading
    )
    return list(islice(alike, EARLIER))
