"""A result as terminal text, and as a spreadsheet row."""

from statistics import fmean

from engine.result import Assessment
from ui.wording import WARNINGS

ASPECTS = ("accuracy", "fluency", "prosody")
OWN = ("id", "part", "status", "reason", "level", "score", "delivery", "content")
COLUMNS = (
    *OWN,
    "range_low",
    "range_high",
    *ASPECTS,
    "transcript",
    "mispronounced",
    "warnings",
    "message",
    "rationale",
    "bundle",
)


def summary(result: Assessment) -> str:
    lines = []
    span = "likely {:.1f} to {:.1f}".format(*result.range) if result.range else ""
    if result.level:
        lines.append(f"Estimated level: {result.level} ({result.score:.1f}, {span})")
        lines.append(f"Delivery {result.delivery:.1f}, content {result.content:.1f}")
    if result.message:
        lines.append(result.message)
    lines += [WARNINGS[warning] for warning in result.warnings]
    for number, answer in enumerate(result.answers if result.status == "scored" else (), 1):
        lines += ["", f"Answer {number}: {answer.transcript or ''}"]
        if answer.message and answer.message != result.message:
            lines.append(f"  {answer.message}")
        ratings = {aspect: getattr(answer, aspect) for aspect in ASPECTS}
        lines += [f"  {aspect}: {r.score:.1f} {r.label}" for aspect, r in ratings.items() if r]
        if flagged := [f"{word.text} ({word.issue})" for word in answer.words if word.issue]:
            lines.append(f"  to practise: {', '.join(flagged)}")
    if feedback := result.feedback:
        lines += ["", *filter(None, [feedback.rationale]), *(f"- {t.text}" for t in feedback.tips)]
    return "\n".join(lines)


def row(result: Assessment) -> dict[str, object]:
    answers = result.answers
    cells: dict[str, object] = {name: getattr(result, name) for name in (*OWN, "message", "bundle")}
    cells["range_low"], cells["range_high"] = result.range or (None, None)
    for aspect in ASPECTS:
        scores = [rating.score for answer in answers if (rating := getattr(answer, aspect))]
        cells[aspect] = round(fmean(scores), 2) if scores else None
    cells["transcript"] = " ".join(filter(None, (answer.transcript for answer in answers)))
    cells["mispronounced"] = " ".join(
        w.text for a in answers for w in a.words if w.issue == "mispronounced"
    )
    cells["warnings"] = " ".join(result.warnings)
    cells["rationale"] = result.feedback and result.feedback.rationale
    return {name: _inert(cell) for name, cell in cells.items()}


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell
