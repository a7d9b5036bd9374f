"""Find something that the learner did well."""

from collections.abc import Iterator, Sequence

from engine.feedback.findings import WELL, Findings
from engine.feedback.tips import content, flow
from engine.feedback.wording import counted, name, names, quoted, symbol
from engine.result import MISCUES

HARD_SOUNDS = ("TH", "DH", "V", "R", "ZH", "Z", "L")
MIN_LINKS = MIN_WORDS_WITH_SOUND = 2


def strengths(
    findings: Findings, said: flow.Said, text: Sequence[str] | None, *, flowing: bool
) -> Iterator[str]:
    """Yield strengths, the most informative first.

    `text` is what was said; None if read aloud. It was `flowing` if it needs no tip on flow.
    """
    labels = [findings.labels["accuracy"], *(word.label for word in findings.words)]
    if text is None and all(label in WELL for label in labels):
        yield "You read every word correctly."
    if text and len(links := content.links_used(text)) >= MIN_LINKS:
        yield f"You used linking words, such as {quoted(links[:MIN_LINKS])}."
    pace = flow.words_a_minute(said) or 0
    smooth = findings.labels.get("fluency") in WELL and flowing
    if smooth and pace >= flow.SLOW_WORDS_A_MINUTE:
        yield f"You spoke at a good speed: {pace} words a minute."
    for hard in HARD_SOUNDS:
        each = [(w, p) for w in findings.words for p in w.phones if p.phone == hard]
        named = names(w for w, _ in each if w.label in WELL and name(w)[:1].isalpha())[
            :MIN_WORDS_WITH_SOUND
        ]
        if len(named) == MIN_WORDS_WITH_SOUND and all(p.label == "Excellent" for _, p in each):
            yield f"Your /{symbol(hard)}/ sound was clear in {quoted(named)}."
    if clear := findings.best or next(iter(findings.faultless), None):
        yield f'You said "{name(clear)}" very clearly.'
    if good := sum(word.label in WELL for word in findings.words):
        yield f"You said {counted(good, 'word')} well."
    if text is None and not any(word.issue in MISCUES for word in findings.words):
        yield "You read the text from start to end, and skipped nothing."
