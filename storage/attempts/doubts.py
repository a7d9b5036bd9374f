"""The model's doubts that an attempt did its task, and the result once they are overruled."""

from collections.abc import Callable
from typing import Literal

from engine.feedback.rationale import with_content
from engine.feedback.tips.choice import with_tips_revised
from engine.feedback.tips.released import without_level
from engine.feedback.tips.task import is_doubt
from engine.result import Assessment, Tip
from storage.db.tables import AttemptRow

Doubt = Literal["answer", "step", "order"]


def about_parts(result: Assessment) -> tuple[Doubt, ...]:
    """List the kinds of doubt about single answers and steps."""
    steps = [step for answer in result.answers for step in answer.steps]
    found: dict[Doubt, bool] = {
        "answer": any(answer.on_topic is False for answer in result.answers),
        "step": any(step.told is False for step in steps),
        "order": any(step.told and not step.in_order for step in steps),
    }
    return tuple(doubt for doubt, raised in found.items() if raised)


def in_doubt(result: Assessment) -> bool:
    return bool(result.on_topic is False or result.if_overruled or about_parts(result))


def is_overruled(row: AttemptRow) -> bool:
    """A learner's word is enough, except to raise the level of what they handed in."""
    claimed = row.topic_overruled_at is not None
    if row.hand_in is None:
        return claimed
    return row.hand_in.overruled or (claimed and not (row.result or {}).get("if_overruled"))


def overruled(result: Assessment) -> Assessment:
    """Give back the level, and drop the tips about the task. The model's doubts stay on record."""
    if result.if_overruled:  # an old tip leads up from the level that was held down
        result = with_each_tip(result, without_level)
    restored = without_doubt_tips(result).overruled()
    if not result.criteria_if_overruled:
        return restored
    return with_content(with_tips_revised(restored))


def without_task_tips(result: Assessment) -> Assessment:
    """Drop what tells of the doubts. A task criterion that rests on them becomes "can't tell"."""
    if result.criteria and result.criteria_if_overruled:
        result = result.but(criteria=result.criteria.but(task=None))
    return without_doubt_tips(result)


def without_doubt_tips(result: Assessment) -> Assessment:
    return with_each_tip(result, lambda tip: None if is_doubt(tip) else tip)


def with_each_tip(result: Assessment, change: Callable[[Tip], Tip | None]) -> Assessment:
    if not (feedback := result.feedback):
        return result
    return result.but(feedback=feedback.but(tips=tuple(filter(None, map(change, feedback.tips)))))
