"""Oracy's word error rate and time beside faster-whisper's, on real learners' speech.

    pip install --no-deps faster-whisper
    python -m benchmarks.recognition CORPORA

`--no-deps` keeps out `onnxruntime`, which must not be installed beside `onnxruntime-gpu`.
"""

import json
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

import soundfile
import torch
import typer
from ctranslate2.converters import TransformersConverter
from faster_whisper import WhisperModel
from rapidfuzz.distance import Levenshtein
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from engine import backbones
from engine.assessor import Assessor
from engine.attempt import Answer, Attempt
from engine.audio import SAMPLE_RATE
from train import takes
from train.corpora import speechocean
from train.progress import progress


def words(text: str) -> list[str]:
    """By Whisper's own normaliser, with each digit a word: the corpus is full of digit strings."""
    return re.sub(r"(\d)", r" \1 ", EnglishTextNormalizer({})(text)).split()


def load_peer(backbone: str) -> WhisperModel:
    def convert(source: Path, folder: Path) -> None:
        converter = TransformersConverter(str(source), copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="int8", force=True)

    folder = backbones.converted(backbone, "faster-whisper", convert)
    return WhisperModel(
        str(folder), "cpu", compute_type="int8", cpu_threads=torch.get_num_threads()
    )


def main(corpora: Path, split: str = "test", speakers: int = 14) -> None:
    """Ten sentences of each speaker make one answer. The two systems take turns."""
    sentences = speechocean.read(corpora, split)
    everybody = sorted({sentence.speaker for sentence in sentences})
    chosen = everybody[:: len(everybody) // speakers][:speakers]
    assessor = Assessor()
    peer = load_peer(assessor.bundle.manifest.speech)

    def oracy(audio: Path) -> str:
        return assessor.assess(Attempt(answers=(Answer(audio=audio),))).answers[0].transcript or ""

    def faster_whisper(audio: Path) -> str:
        segments, _ = peer.transcribe(
            str(audio), language="en", beam_size=1, temperature=0, word_timestamps=True
        )
        return " ".join(segment.text for segment in segments)

    counts: Counter[str] = Counter()
    seconds = {"oracy": 0.0, "faster_whisper": 0.0}
    with tempfile.TemporaryDirectory() as folder:
        for speaker in progress(chosen, "Answers"):
            take = next(takes.joined([s for s in sentences if s.speaker == speaker], 0, vary=False))
            soundfile.write(audio := Path(folder) / "answer.wav", take.samples, SAMPLE_RATE)
            said = words(" ".join(sentence.text for sentence in take.sentences))
            counts["words"] += len(said)
            for system in (oracy, faster_whisper):
                start = time.perf_counter()
                transcript = system(audio)
                seconds[system.__name__] += time.perf_counter() - start
                counts[system.__name__] += Levenshtein.distance(words(transcript), said)
    rates = {f"{name}_wer": round(counts[name] / counts["words"], 4) for name in seconds}
    ratio = round(seconds["oracy"] / seconds["faster_whisper"], 2)
    print(json.dumps({"words": counts["words"], **rates, "time_ratio": ratio}))


if __name__ == "__main__":
    typer.run(main)
