"""Compose the sentences of a rationale that speak of content. No model writes these."""

from collections.abc import Iterator

from engine.feedback.content_findings import ContentFindings
from engine.feedback.wording import data, distinct, listed, quoted

MAX_QUOTES = {"grammar": 1, "vocabulary": 2, "coherence": 2}


def sentences(content: ContentFindings) -> Iterator[str]:
    """They compare the criteria and name no level, so they hold when a teacher hides or moves it.

    A doubt about the task is left to the tips, since it can be overruled.
    """
    if not content.scores:
        return
    lines = data("rationale")["content"]
    names = [lines["names"][name] for name in content.scores]
    if content.did_task:
        yield lines["task"]
    if content.weakest:
        yield lines["stronger"].format(one=names[0], other=names[-1])
    elif names[1:]:
        yield lines["equal"].format(all=listed(names))
    for name in content.praised[:1]:
        yield lines["good"][name].format(
            said=quoted(distinct(content.good[name], MAX_QUOTES[name]))
        )
    for name, line in lines["faulty"].items():
        if content.faulty[name] and name in ("grammar", content.weakest):
            yield line.format(said=quoted(content.faulty[name][:1]))
