"""Decode AMR, a phone's voice codec, with its pauses.

In a pause a phone writes frames that hold no sound, and the player is meant to imitate the
background. FFmpeg decodes only the frames of speech.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import cast

import av
import numpy as np
from numpy.typing import NDArray

FRAMES_PER_SECOND = 50
# A frame's first byte is 0TTTTQ00: its type, and whether it arrived whole.
PADDING_BITS, QUALITY_BIT = 0x83, 0x04
NO_DATA = 15
# A phone writes seven frames of background before a pause, unless the last pause has just ended.
HANGOVER_FRAMES, MIN_FRAMES_FOR_HANGOVER = 7, 24

FrameSamples = NDArray[np.float32]  # (samples,) of one frame


@dataclass(frozen=True)
class Codec:
    rate: int
    sizes: tuple[int, ...]  # in bytes, by type; the last type describes a silence

    def split(self, packet: bytes) -> Iterator[bytes]:
        """Split a packet into frames. A 3GP file may keep several in one."""
        start = 0
        while start < len(packet):
            kind = _type(packet[start])
            size = self.sizes[kind] if kind < len(self.sizes) else 1
            yield packet[start : start + size]
            start += size

    def is_pause(self, header: int) -> bool:
        return not header & PADDING_BITS and _type(header) in (len(self.sizes) - 1, NO_DATA)

    def is_speech(self, header: int) -> bool:
        is_whole = header & (PADDING_BITS | QUALITY_BIT) == QUALITY_BIT
        return is_whole and _type(header) < len(self.sizes) - 1


CODECS = {
    "amrnb": Codec(8_000, (13, 14, 16, 18, 20, 21, 27, 32, 6)),
    "amrwb": Codec(16_000, (18, 24, 33, 37, 41, 47, 51, 59, 61, 6)),
}


class Background:
    """Imitate the room's noise in a pause. After dead silence, that noise would pass for speech."""

    def __init__(self, samples: int) -> None:
        self._latest: deque[FrameSamples] = deque(maxlen=HANGOVER_FRAMES)
        self._since_pause = 0
        self._spectrum = np.zeros(samples // 2 + 1)
        self._random = np.random.default_rng(0)

    def add(self, sound: FrameSamples) -> None:
        self._latest.append(sound)
        self._since_pause += 1

    def imitate(self) -> FrameSamples:
        if self._latest and (
            self._since_pause >= MIN_FRAMES_FOR_HANGOVER or not self._spectrum.any()
        ):
            # The median, since a word may still be fading. In noise it is ln 2 of the mean.
            powers = np.abs(np.fft.rfft(np.stack(self._latest))) ** 2
            self._spectrum = np.sqrt(np.median(powers, axis=0) / np.log(2))
        self._since_pause = 0
        phases = np.exp(2j * np.pi * self._random.random(len(self._spectrum)))
        return np.fft.irfft(self._spectrum * phases).astype(np.float32)


def decode(
    name: str, packets: "Iterable[av.Packet[av.AudioStream]]"
) -> Iterator[tuple[list[av.AudioFrame], bool]]:
    """Yield each 20 ms of the recording, and whether its frame was damaged."""
    codec, decoder = CODECS[name], cast(av.AudioCodecContext, av.CodecContext.create(name, "r"))
    background = Background(codec.rate // FRAMES_PER_SECOND)
    for frame in _frames(codec, packets):
        sound = None
        if codec.is_speech(frame[0]) and len(frame) == codec.sizes[_type(frame[0])]:
            sound = np.asarray(decoder.decode(av.Packet(frame))[0].to_ndarray()[0], np.float32)
            background.add(sound)
        samples = background.imitate() if sound is None else sound
        decoded = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        decoded.sample_rate = codec.rate
        yield [decoded], sound is None and not codec.is_pause(frame[0])


def _frames(codec: Codec, packets: "Iterable[av.Packet[av.AudioStream]]") -> Iterator[bytes]:
    """Yield every frame, with the empty ones that some containers show only as a gap in time."""
    pause_reached = None  # in frames
    for packet in packets:
        if not (frames := list(codec.split(bytes(packet)))):
            continue
        start = float((packet.pts or 0) * (packet.time_base or 0)) * FRAMES_PER_SECOND
        if pause_reached is not None:
            yield from (bytes([NO_DATA << 3]) for _ in range(round(start - pause_reached)))
        yield from frames
        is_timed = packet.pts is not None
        pause_reached = start + len(frames) if is_timed and codec.is_pause(frames[-1][0]) else None


def _type(header: int) -> int:
    return header >> 3 & 0xF
