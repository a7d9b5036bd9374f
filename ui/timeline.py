"""An answer laid out in time: its hesitations among its words, and its pitch."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from engine.result import AnswerResult, Stretch, Word

PIXELS_PER_SECOND = 130
HEIGHT, MARGIN = 90, 8
MIN_OCTAVES = 1.0  # a flat voice should look flat


@dataclass(frozen=True)
class Tune:
    width: int
    height: int
    lowest: int  # hertz
    highest: int
    lines: list[str]  # SVG points, one line for each voiced stretch
    labels: list[tuple[int, str]]


def in_order(answer: AnswerResult) -> Iterator[tuple[str, Word | Stretch]]:
    """Each a `word`, a `pause` or a `filler`."""
    pauses = [("pause", pause) for pause in answer.pauses or ()]
    fillers = [("filler", filler) for filler in answer.fillers or ()]
    waiting = deque(sorted(pauses + fillers, key=lambda item: item[1].start))
    for word in answer.words:
        while waiting and word.start is not None and waiting[0][1].start < word.start:
            yield waiting.popleft()
        yield "word", word
    yield from waiting


def tune(answer: AnswerResult) -> Tune | None:
    if answer.pitch is None or not any(answer.pitch.hertz):
        return None
    voiced = [(n * answer.pitch.step, hertz) for n, hertz in enumerate(answer.pitch.hertz) if hertz]
    said = [
        (word.start, word.heard or word.text) for word in answer.words if word.start is not None
    ]
    times = [seconds for seconds, _ in (*voiced, *said)]
    lowest, highest = min(hertz for _, hertz in voiced), max(hertz for _, hertz in voiced)
    middle, octaves = math.sqrt(lowest * highest), max(math.log2(highest / lowest), MIN_OCTAVES)
    first = min(times)

    def x(seconds: float) -> int:
        return round(MARGIN + (seconds - first) * PIXELS_PER_SECOND)

    def y(hertz: int) -> int:
        return round(HEIGHT / 2 - math.log2(hertz / middle) / octaves * (HEIGHT - 2 * MARGIN))

    step, lines = answer.pitch.step, []
    for _, run in groupby(enumerate(answer.pitch.hertz), lambda pair: pair[1] is None):
        if points := [f"{x((n + 0.5) * step)},{y(hertz)}" for n, hertz in run if hertz]:
            lines.append(" ".join(points[:1] + points))  # a point alone is drawn as a dot
    labels = [(x(start), text) for start, text in said]
    return Tune(x(max(times) + 0.7), HEIGHT, lowest, highest, lines, labels)
