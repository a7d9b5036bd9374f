"""The tips stage: choose the few tips that will help most, and a strength."""

import math

from engine.attempt import READ_ALOUD
from engine.feedback import content, flow, pronunciation
from engine.feedback.findings import Findings
from engine.feedback.strength import strengths
from engine.marks import scale
from engine.result import Assessment, Feedback, Tip
from engine.text.readings import spoken_words

MAX_TIPS = 3
CLEAR_LEAD = 0.5  # of delivery over content, before content comes first
OFF_TOPIC = Tip(text="Read the question again. Then say your answer to it in your first sentence.")


def with_tips(result: Assessment, said: flow.Said) -> Assessment:
    """Add the tips and a strength, if any answer was judged. `said` has every answer's words."""
    if (findings := Findings.of_result(result)) is None:
        return result
    judged = [own for own, answer in zip(said, result.answers, strict=True) if answer.is_judged]
    return result.but(feedback=advise(result, findings, judged))


def advise(assessment: Assessment, findings: Findings, said: flow.Said) -> Feedback:
    text, on_content = None, []
    if assessment.part != READ_ALOUD:
        written = " ".join(answer.learner_transcript for answer in assessment.answers)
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
        on_content = list(steps)
    again, once = pronunciation.on_sounds(findings)
    on_flow = list(flow.on_flow(said))

    accuracy, fluency = (scale.LABELS.index(findings.labels[a]) for a in ("accuracy", "fluency"))
    kinds = [again + once, on_flow] if accuracy <= fluency or again else [on_flow, once]
    lead = (assessment.delivery or 0) - (assessment.content or 0)
    kinds.insert(0 if assessment.content is None or lead >= CLEAR_LEAD else 2, on_content)
    ranked = [
        *[OFF_TOPIC] * (assessment.on_topic is False),
        *list(pronunciation.on_reading(findings))[:2],
        *(tip for kind in kinds for tip in kind[:1]),  # one of each kind before a second of any
        *again[1:],
        *(tip for kind in kinds for tip in kind[1:]),
    ]
    tips = tuple(dict.fromkeys(ranked))[:MAX_TIPS]
    return Feedback(tips=tips, strength=next(strengths(findings, said, text), None))
