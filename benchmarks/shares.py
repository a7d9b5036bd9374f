"""Whether training on marks finds out how much of them is for delivery, and how much for content.

    python -m benchmarks.shares CORPORA FOLDER

Three synthetic voices read JLE's test answers, each at its own pace. The marks are made from that
pace and the interview's grade, in known shares. It is a test, and trains nothing that ships.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from engine.audio.samples import SAMPLE_RATE, as_wav
from engine.bundle import Bundle
from engine.marks import scale
from engine.marks.statistics import pcc
from engine.phones.scorer import PhoneScorer
from engine.research import predictions
from engine.research.runs import Run
from engine.research.table import Table
from engine.tts.voice import Voice
from train import running
from train.corpora import jle
from train.progress import progress
from train.recipe import load_recipe

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
WORDS, PHRASE_WORDS = 60, 8
PACES = (0.55, 1.2)
SPLITS = ("train", "test", "train", "dev", "train", "test")
SHARES = (0.2, 0.5, 0.8)  # delivery's
MARK_SPREAD, MARK_NOISE = 0.9, 0.15


def speak(data: Path, folder: Path) -> Iterator[dict[str, Any]]:
    voices, look_up = list(map(Voice, VOICES)), PhoneScorer.load(Bundle.open()).look_up
    random = np.random.default_rng(0)
    learners = [one for one in jle.read(data, "test") if not one.native]
    for number, interview in enumerate(progress(learners, "Speaking")):
        words = max(map(str.split, interview.sections), key=len)[:WORDS]
        pace, voice = random.uniform(*PACES), voices[random.choice(3, p=(0.45, 0.45, 0.1))]
        if not (path := folder / f"{interview.speaker}.wav").exists():
            pause = np.zeros(round(0.3 / pace**2 * SAMPLE_RATE), np.float32)
            phrases = (words[n : n + PHRASE_WORDS] for n in range(0, len(words), PHRASE_WORDS))
            said = (voice.say(look_up(" ".join(phrase)), pace) for phrase in phrases)
            path.write_bytes(
                as_wav(np.concatenate([part for one in said for part in (one, pause)]))
            )
        own = {"id": path.stem, "audio": path.name, "speaker": interview.speaker}
        yield own | {"split": SPLITS[number % len(SPLITS)], "pace": pace, "grade": interview.score}


def trial(rows: list[dict[str, Any]], share: float, folder: Path) -> dict[str, Any]:
    sides = np.array([(row["pace"], row["grade"]) for row in rows])
    sides -= sides.mean(axis=0)
    planted = MARK_SPREAD * np.array([share, 1 - share]) * sides / np.abs(sides).mean(axis=0)
    marks = 3 + planted.sum(axis=1) + np.random.default_rng(1).normal(0, MARK_NOISE, len(rows))
    marked = (row | {"score": scale.on_scale(mark)} for row, mark in zip(rows, marks, strict=True))
    (manifest := folder / f"marks-{share}.csv").write_text(Table.of(marked).csv(), "utf-8")
    out = folder / f"bundle-{share}"
    report = running.run("casa", load_recipe("starter"), manifest, Bundle.open(), out)

    found = {
        one.id: (one.from_delivery, one.from_content) for one in Run(out).predictions if one.score
    }
    tested = [number for number, row in enumerate(rows) if row["id"] in found]
    ours, sizes = (
        np.array([found[rows[n]["id"]] for n in tested]),
        np.abs(planted[tested]).mean(axis=0),
    )
    return {
        "test speakers": len(tested),
        "planted share": sizes[0] / sizes.sum(),
        "found share": predictions.shares(Run(out).predictions).column("delivery share")[0],
        "delivery pcc": pcc(ours[:, 0], planted[tested, 0]),
        "content pcc": pcc(ours[:, 1], planted[tested, 1]),
        "rmse": report["test"]["overall_rmse"],
        "starter's rmse": report["before"]["overall_rmse"],
    }


if __name__ == "__main__":
    corpora, made = map(Path, sys.argv[1:])
    made.mkdir(parents=True, exist_ok=True)
    spoken = list(speak(corpora, made))
    print(Table.of(trial(spoken, share, made) for share in SHARES))
