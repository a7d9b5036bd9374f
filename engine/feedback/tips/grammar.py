"""Tips on the mistakes that the corrections mend."""

from collections.abc import Sequence

from engine.feedback.mistakes import by_mistake
from engine.feedback.wording import phrase, tip
from engine.result import AnswerResult, Correction, Tip


def on_mistakes(answers: Sequence[AnswerResult]) -> tuple[list[Tip], list[Tip]]:
    """Return tips for the mistakes that were made again, commonest first, and tips for the rest."""
    groups = by_mistake(answers)
    return [_tip(own) for own in groups if own[1:]], [_tip(own) for own in groups if not own[1:]]


def _tip(corrections: Sequence[Correction]) -> Tip:
    first, *others = map(_pair, corrections)
    times = "twice" if len(others) == 1 else f"{len(corrections)} times"
    fields = first | {"rule": corrections[0].rule or "", "times": times}
    found = tip("grammar", "mistakes" if others else "mistake", **fields)
    if other := next((one for one in others if one["said"].lower() != first["said"].lower()), None):
        found = found.but(text=f"{found.text} {tip('grammar', 'also', **other).text}")
    return found


def _pair(correction: Correction) -> dict[str, str]:
    return {"said": phrase(correction.said.split()), "better": phrase(correction.better.split())}
