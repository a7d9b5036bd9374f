"""Format a result as terminal text, or as a spreadsheet row."""

from collections.abc import Iterator
from statistics import fmean

from engine.marks.scale import ASPECTS
from engine.research.table import inert
from engine.result import AnswerResult, Assessment, Word
from ui.wording import OFF_TOPIC, warnings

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


def summary(result: Assessment) -> str:
    lines = [OFF_TOPIC] if result.on_topic is False else []
    span = "likely {:.1f} to {:.1f}".format(*result.range) if result.range else ""
    if result.level:
        lines.append(f"Estimated level: {result.level} ({result.score:.1f}, {span})")
        lines.append(f"Delivery {result.delivery:.1f}, content {result.content:.1f}")
    if result.message:
        lines.append(result.message)
    lines += warnings(result)
    for number, answer in enumerate(result.answers if result.status == "scored" else (), 1):
        lines += ["", f"Answer {number}: {answer.transcript or ''}"]
        if answer.message and answer.message != result.message:
            lines.append(f"  {answer.message}")
        ratings = {aspect: getattr(answer, aspect) for aspect in ASPECTS}
        lines += [f"  {aspect}: {r.score:.1f} {r.label}" for aspect, r in ratings.items() if r]
        lines += _diagnosis(answer)
    if feedback := result.feedback:
        lines += ["", *filter(None, [feedback.rationale])]
        lines += [f"What went well: {feedback.strength}"] if feedback.strength else []
        lines += (f"- {tip.text}" for tip in feedback.tips)
    return "\n".join(lines)


def _diagnosis(answer: AnswerResult) -> Iterator[str]:
    if answer.percent_correct is not None:
        yield (
            f"  words correct: {answer.percent_correct:.0f}%, "
            f"{answer.words_correct_per_minute:.0f} a minute"
        )
    if flagged := [f"{word.text} ({_fault(word)})" for word in answer.words if word.issue]:
        yield f"  to practise: {', '.join(flagged)}"
    for name, found in (("long pauses", answer.pauses), ("fillers", answer.fillers)):
        if found:
            yield f"  {name}: {', '.join(f'{s.start:.1f}-{s.end:.1f} s' for s in found)}"
    yield from (f'  grammar: "{c.said}" -> "{c.better}"' for c in answer.corrections or ())


def _fault(word: Word) -> str:
    if word.heard:
        return f'replaced by "{word.heard}"'
    named = [
        f"{phone.phone}, heard as {phone.heard}" if phone.heard else f"{phone.phone} not heard"
        for phone in word.phones
        if phone.heard or phone.dropped
    ]
    return "; ".join(named) or str(word.issue)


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
