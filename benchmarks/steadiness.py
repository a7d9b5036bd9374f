"""How far a sentence's word scores move when only its recording changes.

python -m benchmarks.steadiness CORPORA
"""

import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import typer

from engine.audio.samples import SAMPLE_RATE, Samples, read_audio
from engine.bundle import Bundle
from engine.result import Word
from train import augment, metrics, recordings
from train.cache import CachedScorer
from train.corpora import speechocean
from train.corpora.speechocean import Sentence
from train.metrics import Observation, Tally
from train.progress import progress

LONG_SECONDS = 60
EVERY = 3  # of a long recording's sentences, one in this many is also copied


def copies(
    samples: Samples, talkers: Sequence[Samples], random: np.random.Generator
) -> dict[str, Samples]:
    with tempfile.TemporaryDirectory() as folder:
        mp3 = Path(folder) / "copy.mp3"
        mp3.write_bytes(augment.compressed(samples, "mp3", "libmp3lame", 32_000))
        return {
            "silence": np.pad(samples, 2 * SAMPLE_RATE),
            "mp3": read_audio(mp3),
            "quiet": (np.round(samples / 10 * 2**15) / 2**15).astype(np.float32),  # at 16 bits
            "classroom": augment.in_classroom(samples, talkers, 20, random),
        }


def read(cached_scorer: CachedScorer, samples: Samples, text: str) -> tuple[Word, ...]:
    speech, scorer = cached_scorer.aligned_speech(samples), cached_scorer.phones
    return scorer.score_read(scorer.look_up(text), speech).of_the_text if speech else ()


def compared(name: str, alone: Sequence[Word], changed: Sequence[Word]) -> Iterator[Observation]:
    if alone:
        yield f"{name}_not_judged", not changed
    for old, new in zip(alone, changed, strict=False):
        yield name, (new.score or 0, old.score or 0)
        yield f"{name}_shift", (new.score or 0) - (old.score or 0)
        yield f"{name}_distance", abs((new.score or 0) - (old.score or 0))
        yield f"{name}_more_flagged", bool(new.issue) - bool(old.issue)


def of_a_speaker(
    cached_scorer: CachedScorer,
    own: Sequence[Sentence],
    talkers: Sequence[Samples],
    random: np.random.Generator,
) -> Iterator[Observation]:
    clips = [recording.samples for recording in recordings.alone(own)]
    count = 1 + int(np.searchsorted(np.cumsum(list(map(len, clips))), LONG_SECONDS * SAMPLE_RATE))
    clips, texts = clips[:count], [f"{sentence.text}." for sentence in own[:count]]
    inside = read(cached_scorer, np.concatenate(clips), " ".join(texts))
    for number, (clip, text) in enumerate(zip(clips, texts, strict=True)):
        alone, size = read(cached_scorer, clip, text), len(text.split())
        yield from compared("long", alone, inside[:size])
        inside = inside[size:]
        for name, copy in copies(clip, talkers, random).items() if number % EVERY == 0 else ():
            yield from compared(name, alone, read(cached_scorer, copy, text))


def main(
    corpora: Path, split: str = "test", speakers: int = 20, bundle: Path | None = None
) -> None:
    sentences = speechocean.read(corpora, split)
    everybody = sorted({sentence.speaker for sentence in sentences})
    cached_scorer, random, tally = (
        CachedScorer(Bundle.open(bundle)),
        np.random.default_rng(0),
        Tally(),
    )
    for speaker in progress(everybody[:: len(everybody) // speakers][:speakers], "Speakers"):
        own = [sentence for sentence in sentences if sentence.speaker == speaker]
        others = [sentence for sentence in sentences if sentence.speaker != speaker]
        chosen = [others[n] for n in random.integers(len(others), size=recordings.TALKERS)]
        talkers = [recording.samples for recording in recordings.alone(chosen)]
        tally.add(speaker, of_a_speaker(cached_scorer, own, talkers, random))
    print(json.dumps(metrics.rounded(tally.figures()), indent=1))


if __name__ == "__main__":
    typer.run(main)
