"""The tips stage: choose the few tips that will help most, and a strength."""

import math
from collections.abc import Sequence

from engine.answer.timing import uninterrupted
from engine.attempt import READ_ALOUD
from engine.feedback.findings import Findings
from engine.feedback.tips import content, flow, pronunciation, task
from engine.feedback.tips.strength import strengths
from engine.marks import scale
from engine.result import AnswerResult, Assessment, Feedback, Tip
from engine.text.readings import spoken_words

MAX_TIPS = 3
CLEAR_LEAD = 0.5  # of delivery over content, before content comes first


def with_tips(result: Assessment, said: flow.Said, questions: Sequence[str]) -> Assessment:
    """Add the tips and a strength. `said` has every answer's words.

    If no answer's sound was judged, there are only tips on the task.
    """
    on_task = tuple(task.on_task(result, questions))[:MAX_TIPS]
    if (findings := Findings.of_result(result)) is None:
        return result.but(feedback=Feedback(tips=on_task)) if on_task else result
    each = zip(said, result.answers, strict=True)
    judged = [words for own, a in each if a.is_judged for words in uninterrupted(own, a.left_out)]
    return result.but(feedback=advise(result, findings, judged, on_task))


def advise(
    assessment: Assessment, findings: Findings, said: flow.Said, on_task: Sequence[Tip] = ()
) -> Feedback:
    text, on_content = None, []
    if assessment.part != READ_ALOUD:
        written = " ".join(map(_own_text, assessment.answers))
        text = spoken_words(written)
        steps = content.next_steps(
            text,
            assessment.part,
            sum(answer.transcript is not None for answer in assessment.answers),
            assessment.content,
            score=assessment.score,
            count=sum(bool(spoken_words(word)) for word in written.split()),
            pace=flow.pace_goal(said) or math.inf,
        )
        is_read_out = "copied" in assessment.warnings and assessment.content is None
        on_content = [] if is_read_out else list(steps)
    again, once = pronunciation.on_sounds(findings)
    on_flow = list(flow.on_flow(said, assessment.fluency_measures, findings.labels.get("fluency")))

    labels = (findings.labels.get(aspect, "Excellent") for aspect in ("accuracy", "fluency"))
    accuracy, fluency = map(scale.LABELS.index, labels)
    kinds = [again + once, on_flow] if accuracy <= fluency or again else [on_flow, once]
    lead = (assessment.delivery or 0) - (assessment.content or 0)
    kinds.insert(0 if assessment.content is None or lead >= CLEAR_LEAD else 2, on_content)
    ranked = [
        *on_task,
        *list(pronunciation.on_reading(findings))[:2],
        *(tip for kind in kinds for tip in kind[:1]),  # one of each kind before a second of any
        *again[1:],
        *(tip for kind in kinds for tip in kind[1:]),
    ]
    tips = tuple(dict.fromkeys(ranked))[:MAX_TIPS]
    strength = next(strengths(findings, said, text, flowing=not on_flow), None)
    return Feedback(tips=tips, strength=strength)


def _own_text(answer: AnswerResult) -> str:
    """The transcript, without other voices' words or those that were read out."""
    others = {place for place, word in enumerate(answer.words) if word.other_voice}
    left_out, words = others.union(answer.copied), (answer.transcript or "").split()
    return " ".join(word for place, word in enumerate(words) if place not in left_out)
