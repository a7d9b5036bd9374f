"""Saved attempts with the results that a test gives them."""

from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

from engine.attempt import Task
from engine.result import AnswerResult, Assessment, Rating, Word
from storage.attempts.recordings import Recording
from storage.attempts.saved_attempt import SavedAttempt

_days = count()


def answer(*words, rating=8):
    rated = Rating(score=rating, label="Good")
    return AnswerResult(words=words, accuracy=rated, fluency=rated, prosody=rated)


def saved(part, answers, **result):
    """`answers` are by position. Each attempt is a day later than the last."""
    task = Task(id="t", part=part, title="Task", prompts=("Say it.",) * 8)
    recordings = tuple(Recording("r", "", "", 1, place, Path()) for place in answers)
    assessment = Assessment(bundle="b", part=part, answers=tuple(answers.values()), **result)
    when = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(next(_days))
    return SavedAttempt("a", when, task, recordings, "done", assessment, "")


def levelled(delivery, content, words=100, **more):
    score = (delivery + content) / 2
    sides = {"delivery": delivery, "content": content}
    return saved(
        3,
        {0: answer(*[Word(text="a")] * words)},
        score=score,
        range=(score - 0.5, score + 0.5),
        **sides,
        **more,
    )
