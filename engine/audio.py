"""Any recording, as mono samples at Whisper's rate."""

import io
from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
import soundfile
from av.container import InputContainer
from numpy.typing import NDArray

from engine.attempt import Seconds
from engine.refusal import Refusal

Samples = NDArray[np.float32]

SAMPLE_RATE = 16_000
MIN_SECONDS: Seconds = 0.3
MAX_SECONDS: Seconds = 600

# Only containers that hold their own sound: a playlist would have FFmpeg open other files or URLs.
CONTAINERS = "wav,w64,flac,mp3,aac,mov,ogg,matroska,aiff,caf,amr,asf,avi,flv,mpeg,mpegts"
# These state their length exactly, so a file with much less sound in it was cut off.
EXACT_LENGTH = ("flac", "mov")
MAX_DAMAGED_SHARE = 0.02  # tags and splices leave a bad packet or two in healthy MP3s


def read_audio(path: Path) -> Samples:
    try:
        with path.open("rb") as file:
            samples = decode(file)
    except (OSError, ValueError) as error:  # the second for a name that no file can have
        raise Refusal("unreadable") from error
    if len(samples) < MIN_SECONDS * SAMPLE_RATE:
        raise Refusal("too_short")
    return samples


def decode(file: BinaryIO) -> Samples:
    options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none"}
    try:
        with av.open(file, "r", options=options, metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise Refusal("unreadable")
            samples = _resampled(_frames(container))
            stream = container.streams.audio[0]
            if container.format.name.startswith(EXACT_LENGTH) and stream.duration:
                stated = float(stream.duration * (stream.time_base or 0))
                if len(samples) / SAMPLE_RATE < 0.9 * stated - 0.5:
                    raise Refusal("unreadable")
    except av.FFmpegError as error:
        raise Refusal("unreadable") from error
    return samples


def as_wav(samples: Samples) -> bytes:
    soundfile.write(file := io.BytesIO(), samples.clip(-1, 1), SAMPLE_RATE, format="WAV")
    return file.getvalue()


def mix_down(channels: NDArray[np.float32]) -> Samples:
    """Weights each channel by its level and polarity, so a dead or inverted one changes nothing."""
    if not np.isfinite(channels).all():
        raise Refusal("unreadable")
    if len(channels) == 1 or channels.shape[1] < 2:
        return channels[0]
    covariance = np.cov(channels)
    levels = np.sqrt(covariance.diagonal())
    weights = np.copysign(levels, covariance[levels.argmax()]) / max(levels.sum(), 1e-12)
    return (weights @ channels).astype(np.float32)


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    seconds, packets, damaged = 0.0, 0, 0
    for packet in container.demux(container.streams.audio[0]):
        packets += 1
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            damaged += 1
            continue
        for frame in frames:
            seconds += frame.samples / frame.sample_rate
            if seconds > MAX_SECONDS + 0.5:  # encoders add a little padding
                raise Refusal("too_long")
            yield frame
    if damaged > max(2, MAX_DAMAGED_SHARE * packets) or (damaged and not seconds):
        raise Refusal("unreadable")


def _resampled(frames: Iterator[av.AudioFrame]) -> Samples:
    stretches = [np.zeros(0, np.float32)]
    # A stream can change its format midway (joined MP3s, a headset plugged in); a resampler cannot.
    for _, alike in groupby(frames, lambda f: (f.format.name, f.layout.name, f.sample_rate)):
        resampler = av.AudioResampler(format="flt", rate=SAMPLE_RATE)
        blocks = [
            block.to_ndarray().reshape(block.samples, -1)  # (samples, channels)
            for frame in chain(alike, [None])
            for block in resampler.resample(frame)
        ]
        if blocks:
            stretches.append(mix_down(np.concatenate(blocks, dtype=np.float32).T))
    return np.concatenate(stretches)
