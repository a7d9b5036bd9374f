"""Test speech, synthesised by a voice that the starter was not trained on."""

import re
from functools import cache

import av
import numpy as np

from engine.audio.samples import SAMPLE_RATE
from engine.phones.lexicon import look_up
from engine.tts.voice import Voice

QUESTION = "Is it better to live in a big city or in the countryside?"
QUESTION += " Give your opinion, with reasons and examples."
# Model-written answers.
RICH = (
    "Honestly, I'd say it depends on what stage of life you're at. When I was younger, I couldn't "
    "have imagined living anywhere but the city, because there was always something going on. "
    "But now that I've got a family, I find myself drawn to somewhere quieter, even though it "
    "would mean putting up with a longer commute. So on balance, I'd probably go for a small "
    "town, as long as it had decent public transport."
)
SIMPLE = (
    "I like city. City is big. I go to shop. I eat food. My friend is in city. It is good. "
    "I am happy."
)
SENTENCE = "The library opens at nine every morning."


@cache
def voice():
    return Voice("en_US-ljspeech-medium")


def silence(seconds):
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def _no_guess(word):
    raise AssertionError(f"{word} is not in the dictionary")


@cache
def say(text, pause=0.35, pace=1.1):
    sentences = re.split(r"(?<=[.?!]) ", text)
    clips = [voice().say(look_up(sentence, _no_guess), pace) for sentence in sentences]
    return np.concatenate([part for clip in clips for part in (clip, silence(pause))])


def write(path, samples, codec=None, rate=SAMPLE_RATE, **container):
    """`samples` is (samples,) or (2, samples), at 16 kHz; the file has them at `rate`."""
    channels = np.atleast_2d(samples).astype(np.float32)
    layout = "mono" if len(channels) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels), "fltp", layout)
    frame.sample_rate, frame.pts = SAMPLE_RATE, 0
    with av.open(str(path), "w", **container) as file:
        stream = file.add_stream(codec or file.default_audio_codec, rate=rate, layout=layout)
        file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return path
