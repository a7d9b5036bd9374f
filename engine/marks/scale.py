"""Turn scores into the labels and levels that people see."""

from bisect import bisect_right

from engine.result import Label

LABELS: tuple[Label, ...] = ("Worst", "Bad", "Average", "Good", "Excellent")
ASPECTS = ("accuracy", "fluency", "prosody")  # of a sentence or an answer

# The lowest score of Bad, Average, Good and Excellent.
SENTENCE_STEPS = (2.5, 4.5, 6.5, 8.5)
WORD_STEPS = (1.5, 3.5, 6.5, 9.0)
PHONE_STEPS = (0.4, 0.9, 1.4, 1.8)
WRONG_PHONE = PHONE_STEPS[2]  # under Good
MAX_SENTENCE = MAX_WORD = 10.0
MAX_PHONE = 2.0

MIN_SCORE, MAX_SCORE = 1.0, 5.5
LEVELS = ("A1", "A2", "A2+", "B1", "B1+", "B2", "B2+", "C1", "C1+")
HALF_STEPS = (1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 5.5)  # each level, as a mark
LEVEL_STEPS = (1.75, 2.25, 2.75, 3.25, 3.75, 4.25, 4.75, 5.25)


def label(score: float, steps: tuple[float, ...]) -> Label:
    return LABELS[bisect_right(steps, score)]


def level(score: float, ceiling: float | None = None) -> str:
    """Name the nearest half step. A bundle cannot tell the levels above its `ceiling` apart."""
    if ceiling is not None and score >= ceiling:
        return f"{level(ceiling)} or above"
    return LEVELS[bisect_right(LEVEL_STEPS, score)]


def half_step(name: str) -> float:
    """Turn a name that `level` gave back into a mark."""
    return HALF_STEPS[LEVELS.index(name.split()[0])]


def on_scale(score: float) -> float:
    return round(min(max(float(score), MIN_SCORE), MAX_SCORE), 2)
