"""Compose a rationale from the labels. It is the SpeechLLM's training text and its fallback."""

import re
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter

from engine.feedback.findings import POORLY, Findings, wrong_sound
from engine.feedback.wording import data, listed, name, sound, symbol
from engine.marks.scale import ASPECTS
from engine.result import AnswerResult, Assessment

NAMED = re.compile(r'"(?P<word>[^"]*)"|/(?P<sound>[^/"]*)/')


def compose(findings: Findings, pick: Callable[[Sequence[str]], str] = itemgetter(0)) -> str:
    """Compose it in the SpeechLLM's form: words in lower case, and sounds in ARPAbet."""
    lines, labels = data("rationale"), findings.labels
    # "Very clear" would ring false just before a fault.
    accuracy = (
        "Good" if findings.worst and labels["accuracy"] == "Excellent" else labels["accuracy"]
    )
    missed = any(word.issue in ("omitted", "replaced") for word in findings.worst)
    said = [pick((missed and lines["reading"].get(accuracy)) or lines["accuracy"][accuracy])]
    for word in [*findings.worst, *filter(None, [findings.best])]:
        wrong = wrong_sound(word)
        line = pick(lines["word"]["sound" if wrong else word.issue or "best"])
        said.append(line.format(word=name(word).lower(), sound=wrong and sound(wrong)))
    said += (pick(lines[aspect][labels[aspect]]) for aspect in ASPECTS[1:] if aspect in labels)
    return " ".join(said)


def composed(assessment: Assessment, findings: Findings) -> Assessment:
    """Add the composed rationale, which needs no model, to an assessment."""
    return attached(assessment, findings, for_learners(compose(findings), findings), "composed")


def attached(assessment: Assessment, findings: Findings, text: str, source: str) -> Assessment:
    if not (feedback := assessment.feedback):
        return assessment
    text = " ".join([text, *on_single_answers(assessment.answers, findings)])
    return assessment.but(feedback=feedback.but(rationale=text, source=source))


def for_learners(rationale: str, findings: Findings) -> str:
    """Respell a rationale's words as the answer has them, and its sounds in IPA."""
    spellings = {name(w).lower(): name(w) for w in (*findings.words, *findings.worst)}

    def shown(named: re.Match[str]) -> str:
        if named["sound"] in data("sounds"):
            return f"/{symbol(named['sound'])}/"
        return f'"{spellings[named["word"]]}"' if named["word"] in spellings else named[0]

    return NAMED.sub(shown, rationale)


def on_single_answers(answers: Sequence[AnswerResult], findings: Findings) -> Iterator[str]:
    """Name the weak and the left-out answers, which the attempt's mean labels would hide."""
    weak = [
        str(number)
        for number, answer in enumerate(answers, 1)
        if not answer.message
        and any(
            rating.label in POORLY and findings.labels[aspect] not in POORLY
            for aspect in ASPECTS
            if (rating := getattr(answer, aspect))
        )
    ]
    if weak:
        which = f"Answer {weak[0]} was" if len(weak) == 1 else f"Answers {listed(weak)} were"
        yield f"{which} hard to follow, and another try will help."
    if left := [str(number) for number, answer in enumerate(answers, 1) if answer.message]:
        yield f"This feedback leaves out answer{'s' * (len(left) > 1)} {listed(left)}."
