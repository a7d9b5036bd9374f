"""Mark what differs between the learner's words and the better version. It needs no model."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from engine.improve.passages import own_text
from engine.result import AnswerResult
from engine.text.readings import plain
from engine.text.words import AROUND


@dataclass(frozen=True)
class ComparedWords:
    """A run of words in both versions. One that was only added or dropped is empty in the other."""

    said: str
    better: str
    is_changed: bool  # case and punctuation are not heard, so they are no change


def marked_changes(answer: AnswerResult) -> list[ComparedWords]:
    """Compare an answer with its `improved`. Joined by spaces, the runs' `better` are that text."""
    if not answer.improved:
        return []
    said, better = own_text(answer).split(), answer.improved.split()
    old, new = ([plain(word).strip(AROUND) for word in words] for words in (said, better))
    runs = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [
        ComparedWords(" ".join(said[start:end]), " ".join(better[first:last]), kind != "equal")
        for kind, start, end, first, last in runs
    ]
