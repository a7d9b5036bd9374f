"""Format a result as a spreadsheet row, for `oracy batch` and a person's export."""

from statistics import fmean

from engine.marks.scale import ASPECTS
from engine.research.table import inert
from engine.result import Assessment

READING = ("percent_correct", "words_correct_per_minute")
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
    *READING,
    "on_topic",
    "corrections",
)


def row(result: Assessment) -> dict[str, object]:
    answers = result.answers
    cells: dict[str, object] = {
        name: getattr(result, name) for name in (*OWN, "bundle", "on_topic")
    }
    messages = filter(None, [result.message, *(answer.message for answer in answers)])
    cells["message"] = " ".join(dict.fromkeys(messages))
    cells["range_low"], cells["range_high"] = result.range or (None, None)
    for aspect in ASPECTS:
        scores = [rating.score for answer in answers if (rating := getattr(answer, aspect))]
        cells[aspect] = round(fmean(scores), 2) if scores else None
    for figure in READING:
        figures = [found for answer in answers if (found := getattr(answer, figure)) is not None]
        cells[figure] = round(fmean(figures), 1) if figures else None
    cells["transcript"] = " ".join(filter(None, (answer.transcript for answer in answers)))
    cells["mispronounced"] = " ".join(
        w.text for a in answers for w in a.words if w.issue == "mispronounced"
    )
    cells["corrections"] = "; ".join(
        f"{pair.said} -> {pair.better}" for answer in answers for pair in answer.corrections or ()
    )
    cells["warnings"] = " ".join(result.warnings)
    cells["rationale"] = result.feedback and result.feedback.rationale
    return {name: inert(cell) for name, cell in cells.items()}
