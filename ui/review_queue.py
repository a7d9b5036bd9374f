"""What a teacher has still to mark, with what most needs their ear first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from statistics import fmean

from storage.classes import Register
from storage.hand_ins import Assignment, HandIn
from ui.wording import REFUSALS

FEW_WORDS = 40
EARLIER = 3  # assignments that a result is compared with
SHARP_LEVEL, SHARP_PERCENT = 0.75, 20  # well beyond the noise between two tries
WARNINGS = {"noisy": "Noisy", "clipped": "Too loud", "answers_missing": "Answers missing"}


class Urgency(IntEnum):
    OFF_TOPIC, UNCERTAIN, CHANGED, USUAL = range(4)


@dataclass(frozen=True)
class Waiting:
    hand_in: HandIn
    learner: str  # their name
    reasons: dict[str, Urgency]


def waiting(
    registers: Iterable[Register], *, blind: bool, assignment_id: str | None = None
) -> list[Waiting]:
    """Blind, it is in the order of handing in: any other would tell what the model thinks."""
    found = [
        Waiting(one, member.label, {} if blind else reasons(register, one))
        for register in registers
        for assignment in register.assignments
        if assignment_id in (None, assignment.id)
        for member in register.learners
        if (one := register.work(member.person.id, assignment).to_review)
    ]
    return sorted(
        found, key=lambda w: (min(w.reasons.values(), default=Urgency.USUAL), w.hand_in.created_at)
    )


def reasons(register: Register, one: HandIn) -> dict[str, Urgency]:
    found = {"May be off topic": Urgency.OFF_TOPIC} if one.off_topic else {}
    found |= dict.fromkeys(_doubts(one), Urgency.UNCERTAIN)
    earlier = _earlier(register, one)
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


def _earlier(register: Register, one: HandIn) -> list[float]:
    """The model's own, since a teacher's marks may all be higher or lower than its levels."""

    def alike(other: Assignment) -> bool:
        return other.id != one.assignment.id and other.reading == one.assignment.reading

    own = (register.work(one.learner_id, a).counting for a in register.assignments if alike(a))
    before = [other for other in own if other and other.created_at < one.created_at]
    before.sort(key=lambda other: other.created_at)
    return [o.estimate for o in before if o.estimate is not None and not o.off_topic][-EARLIER:]
