"""Synthetic native speech: how much of it is flagged, and whether slips planted in it are named.

    python -m benchmarks.natives CORPORA

Needs `espeak-ng` on `PATH`. Its pronunciations are the ones that Piper's voices learned from, and
owe nothing to Oracy's dictionary.
"""

import json
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import typer

from engine.audio.samples import SAMPLE_RATE, Samples
from engine.bundle import Bundle
from engine.tts.voice import Voice
from train import metrics
from train.cache import CachedScorer, cached
from train.corpora import speechocean
from train.metrics import Observation, Tally
from train.phones import diagnosis, slips
from train.progress import progress

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
VARIETY = 0.667  # Piper's default
SLIPS = Path(__file__).with_name("slips.txt")


def recording(voice: Voice, text: str) -> Samples:
    def speak() -> Samples:
        command = ["espeak-ng", "-v", voice.accent, "-q", "--ipa"]
        phonemes = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
        return voice.speak(" ".join(phonemes.stdout.split()) + ".", variety=VARIETY)

    return np.pad(cached(speak, "espeak-ng", voice.name, text, VARIETY), SAMPLE_RATE // 4)


def clear(cached_scorer: CachedScorer, voice: Voice, text: str) -> Iterator[Observation]:
    speech, scorer = cached_scorer.aligned_speech(recording(voice, text)), cached_scorer.phones
    yield "not_judged", speech is None
    if speech:
        for word in scorer.score_read(scorer.look_up(text), speech).words:
            yield "flagged", word.issue is not None
        for word in scorer.score_spoken(speech).words:
            yield "no_text_flagged", word.issue is not None


def slipped(cached_scorer: CachedScorer, voice: Voice, line: str) -> Iterator[Observation]:
    """One word of the `line` is written as `meant/said`."""
    words, scorer = [word.split("/") for word in line.split()], cached_scorer.phones
    place = [len(word) for word in words].index(2)
    if speech := cached_scorer.aligned_speech(
        recording(voice, " ".join(word[-1] for word in words))
    ):
        entries = scorer.look_up(" ".join(word[0] for word in words))
        meant, said = (entry.pronunciations[0] for entry in scorer.look_up(" ".join(words[place])))
        word = scorer.score_read(entries, speech).of_the_text[place]
        kind = "ending" if len(said) < len(meant) else "sound"
        yield from diagnosis.named(kind, word, slips.rated(word.text, meant, said))


def main(
    corpora: Path, split: str = "test", sentences: int = 80, bundle: Path | None = None
) -> None:
    texts = sorted({sentence.text.lower() for sentence in speechocean.read(corpora, split)})
    chosen = np.random.default_rng(0).permutation(texts)[:sentences].tolist()
    lines = [line for line in SLIPS.read_text("utf-8").splitlines() if not line.startswith("#")]
    cached_scorer, tally = CachedScorer(Bundle.open(bundle)), Tally()
    for voice in map(Voice, VOICES):
        trials = [partial(clear, cached_scorer, voice, text) for text in chosen]
        trials += [partial(slipped, cached_scorer, voice, line) for line in lines]
        for trial in progress(trials, voice.name):
            tally.add(voice.name, trial())
    figures = {name: metrics.rounded(tally.of({name}).figures()) for name in VOICES}
    print(json.dumps(figures | {"all": metrics.rounded(tally.figures())}, indent=1))


if __name__ == "__main__":
    typer.run(main)
