"""How far scores differ between the int8 encoder of a CPU and torch's, which a GPU uses.

    python -m benchmarks.devices CORPORA

Both run here on whatever device there is, on test speakers of speechocean762.
"""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np

from engine.assessor import Assessor
from engine.attempt import READ_ALOUD, Answer, Attempt
from engine.marks.statistics import pcc
from engine.research.table import Table
from train.corpora import speechocean
from train.corpora.speechocean import Sentence
from train.progress import progress

EVERY, SPEAKERS, SENTENCES = 20, 10, 6  # sentences for words; and joined, for a level


def scores(sentences: list[Sentence], *, in_torch: bool) -> dict[str, list[float]]:
    with patch("engine.runtime.devices.uses_onnx", lambda: not in_torch):
        assessor = Assessor()
    found: dict[str, list[float]] = {"word": [], "experts": [], "level": []}
    for one in progress(sentences[::EVERY], "Reading"):
        attempt = Attempt(answers=(Answer(audio=one.audio, text=one.text),), part=READ_ALOUD)
        words = assessor.score(attempt).assessment.answers[0].words
        own = [word.score or 0 for word in words if word.issue != "inserted"]
        found["word"] += own or [0] * len(one.words)
        found["experts"] += [word.accuracy for word in one.words]
    for speaker in progress(
        list(dict.fromkeys(s.speaker for s in sentences))[-SPEAKERS:], "Levels"
    ):
        own_answers = [Answer(audio=s.audio) for s in sentences if s.speaker == speaker]
        result = assessor.score(Attempt(answers=tuple(own_answers[:SENTENCES]), part=1)).assessment
        found["level"].append(result.score or np.nan)
    return found


if __name__ == "__main__":
    test = speechocean.read(Path(sys.argv[1]), "test")
    int8, exact = (scores(test, in_torch=chosen) for chosen in (False, True))
    gaps = np.abs(np.subtract(int8["level"], exact["level"]))
    figures = {
        "word PCC, int8": pcc(int8["word"], int8["experts"]),
        "word PCC, torch": pcc(exact["word"], exact["experts"]),
        "word scores' PCC with each other": pcc(int8["word"], exact["word"]),
        "level's mean difference": np.nanmean(gaps),
        "level's largest difference": np.nanmax(gaps),
    }
    print(Table.of({"figure": name, "value": value} for name, value in figures.items()))
