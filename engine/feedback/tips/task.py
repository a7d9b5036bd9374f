"""Tips on the task: words that were read out, and questions or steps that were missed."""

from collections.abc import Iterator, Sequence
from textwrap import shorten

from engine.feedback.wording import listed
from engine.result import Assessment, Step, Tip

MAX_NAMED, MAX_QUOTED = 3, 70  # questions, and the characters of each
OFF_TOPIC = "Read the question again. Then say your answer to it in your first sentence."
STRAYED = "Keep to one subject, and give your own facts and examples about it."
OWN_WORDS = "Some of this follows a sample or a list of phrases. Say your own ideas instead."


def on_task(result: Assessment, questions: Sequence[str]) -> Iterator[Tip]:
    if "copied" in result.warnings and not result.message:  # which has said the same
        yield Tip(text=OWN_WORDS, criterion="task")
    doubts = list(_doubts(result, questions))
    for text in doubts or [STRAYED] * bool(result.if_overruled):
        yield Tip(text=text, about_task=True, criterion="task")


def is_doubt(tip: Tip) -> bool:
    """Whether overruling removes it. Results from before `about_task` have only the one text."""
    return tip.about_task or tip.text == OFF_TOPIC


def is_on_task(tip: Tip) -> bool:
    return is_doubt(tip) or tip.text == OWN_WORDS


def _doubts(result: Assessment, questions: Sequence[str]) -> Iterator[str]:
    each = zip(questions, result.answers, strict=True)
    missed = [question for question, answer in each if answer.on_topic is False]
    if missed and len(questions) > 1:
        named = [_quoted(question) for question in missed[:MAX_NAMED]]
        more = [f"{len(missed) - MAX_NAMED} more"] * (len(missed) > MAX_NAMED)
        yield (
            "Answer each question in your first sentence, with a fact or an example. "
            f"Look again at {listed(named + more)}"
        )
    elif result.on_topic is False:
        yield OFF_TOPIC
    for answer in result.answers:
        if answer.on_topic is False:
            continue
        if untold := [step for step in answer.steps if step.told is False]:
            first = f"Step {untold[0].number} is {_quoted(untold[0].notes)}."
            yield f"We did not hear {named_steps(untold)}. Say one sentence for each step. {first}"
        if moved := [step for step in answer.steps if not step.in_order]:
            yield f"Tell the steps in order, from the first. Check {named_steps(moved)}."


def named_steps(steps: Sequence[Step]) -> str:
    return f"step{'s' * (len(steps) > 1)} {listed([str(step.number) for step in steps])}"


def _quoted(text: str) -> str:
    inner = shorten(text.replace('"', "'"), MAX_QUOTED, placeholder="…")
    return f'"{inner}"'
