"""The little of a result that a class's pages need."""

from collections.abc import Sequence
from typing import Self

from engine.attempt import READ_ALOUD
from engine.feedback.pronunciation import by_sound, worst_first
from engine.feedback.wording import names
from engine.phones.readings import spoken_words
from engine.refusal import Reason
from engine.relabel import WordLabel, relabelled
from engine.result import AnswerResult, Assessment, Caution, Record, Status


class SoundCount(Record):
    said: int
    wrong: int
    words: tuple[str, ...]  # where it was worst


class Summary(Record):
    bundle_fingerprint: str
    status: Status
    reason: Reason | None
    on_topic: bool | None
    warnings: tuple[Caution, ...]
    words: int
    score: float | None
    level: str | None
    delivery: float | None
    content: float | None
    percent: float | None  # of a reading, by the model's labels
    corrected_percent: float | None  # and by the teacher's
    sounds: dict[str, SoundCount]

    @classmethod
    def of(
        cls, result: Assessment, fingerprint: str, texts: Sequence[str], labels: Sequence[WordLabel]
    ) -> Self:
        """`texts` are the task's prompts."""
        corrected = relabelled(result, labels)
        words = [word for answer in _judged(corrected) for word in answer.words]
        sounds = {}
        for sound, each in by_sound(words).items():
            wrong = [word for word, _ in worst_first(each)]
            sounds[sound] = SoundCount(said=len(each), wrong=len(wrong), words=names(wrong))
        copied = (
            "status",
            "reason",
            "on_topic",
            "warnings",
            "score",
            "level",
            "delivery",
            "content",
        )
        return cls(
            **{name: getattr(result, name) for name in copied},
            bundle_fingerprint=fingerprint,
            words=len(words),
            percent=_percent(result, texts),
            corrected_percent=_percent(corrected, texts),
            sounds=sounds,
        )


def _judged(result: Assessment) -> list[AnswerResult]:
    return [answer for answer in result.answers if answer.fluency and not answer.message]


def _percent(result: Assessment, texts: Sequence[str]) -> float | None:
    """Of the whole task, or one sentence read well would be full marks."""
    too_poor = any(answer.status == "scored" and not answer.fluency for answer in result.answers)
    if result.part != READ_ALOUD or too_poor or not _judged(result):
        return None
    right = sum(bool(w.label and not w.issue) for answer in _judged(result) for w in answer.words)
    return round(100 * right / sum(bool(spoken_words(w)) for t in texts for w in t.split()), 1)
