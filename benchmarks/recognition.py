"""Oracy's word error rate beside faster-whisper's, on real learners' speech.

python -m benchmarks.recognition CORPORA
"""

import json
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import soundfile
import typer
from rapidfuzz.distance import Levenshtein
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from benchmarks.peers import FasterWhisper
from engine.assessor import Assessor
from engine.attempt import Answer, Attempt
from engine.audio.samples import SAMPLE_RATE
from train import recordings
from train.corpora import speechocean
from train.progress import progress


def words(text: str) -> list[str]:
    """By Whisper's own normaliser, with each digit a word: the corpus is full of digit strings."""
    return re.sub(r"(\d)", r" \1 ", EnglishTextNormalizer({})(text)).split()


def main(corpora: Path, split: str = "test", speakers: int = 25) -> None:
    """Ten sentences of each speaker make one answer."""
    sentences = speechocean.read(corpora, split)
    everybody = sorted({sentence.speaker for sentence in sentences})
    chosen = everybody[:: len(everybody) // speakers][:speakers]
    assessor = Assessor()
    peer = FasterWhisper()

    def oracy(audio: Path) -> str:
        scores = assessor.score(Attempt(answers=(Answer(audio=audio),)))
        return scores.assessment.answers[0].transcript or ""

    counts: Counter[str] = Counter()
    systems: dict[str, Callable[[Path], str]] = {"oracy": oracy, "faster_whisper": peer}
    with tempfile.TemporaryDirectory() as folder:
        for speaker in progress(chosen, "Answers"):
            recording = next(
                recordings.joined([s for s in sentences if s.speaker == speaker], 0, vary=False)
            )
            soundfile.write(audio := Path(folder) / "answer.wav", recording.samples, SAMPLE_RATE)
            said = words(" ".join(sentence.text for sentence in recording.sentences))
            counts["words"] += len(said)
            for name, system in systems.items():
                counts[name] += Levenshtein.distance(words(system(audio)), said)
    rates = {f"{name}_wer": round(counts[name] / counts["words"], 4) for name in systems}
    print(json.dumps({"words": counts["words"], **rates}))


if __name__ == "__main__":
    typer.run(main)
