"""This computer's microphone, through sounddevice."""

import queue
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType

from engine.errors import OracyError

BLOCK_SECONDS = 0.05
STALL_SECONDS = 5
SAMPLE_BYTES = 2


class MicrophoneError(OracyError):
    pass


@dataclass(frozen=True)
class Microphone:
    rate: int  # the device's own; the engine resamples
    _heard: "queue.SimpleQueue[bytes]"

    def read(self) -> bytes:
        """Every 16-bit mono sample since the last read, once there are some."""
        try:
            first = self._heard.get(timeout=STALL_SECONDS)
        except queue.Empty:
            raise MicrophoneError("The microphone has stopped. Check its cable.") from None
        return b"".join([first, *(self._heard.get() for _ in range(self._heard.qsize()))])

    @property
    def wav_header(self) -> bytes:
        """With the length left open, so that the file is whole wherever it ends."""
        unknown, pcm = 0xFFFFFFFF, (1, 1, self.rate, SAMPLE_BYTES * self.rate, SAMPLE_BYTES, 16)
        fields = (b"RIFF", unknown, b"WAVE", b"fmt ", 16, *pcm, b"data", unknown)
        return struct.pack("<4sI4s4sIHHIIHH4sI", *fields)


def portaudio() -> ModuleType:
    try:
        import sounddevice
    except OSError as error:
        raise MicrophoneError(
            "Recording here needs PortAudio. Install it (Debian or Ubuntu: `sudo apt install "
            "libportaudio2`; Fedora: `sudo dnf install portaudio`), or run `oracy` and record in "
            "the browser."
        ) from error
    return sounddevice


def devices() -> dict[str, int]:
    """The inputs by name. Windows lists each under several systems, so only the usual one's."""
    sounddevice = portaudio()
    return {
        device["name"]: device["index"]
        for device in sounddevice.query_devices()
        if device["max_input_channels"] and device["hostapi"] == sounddevice.default.hostapi
    }


@contextmanager
def opened(name: str | None) -> Iterator[Microphone]:
    """`name` is a device's, or a part of only one's; by default, the system's choice."""
    sounddevice, heard = portaudio(), queue.SimpleQueue[bytes]()
    device = _named(name)
    try:
        rate = int(sounddevice.query_devices(device, "input")["default_samplerate"])
        stream = sounddevice.RawInputStream(
            rate,
            round(rate * BLOCK_SECONDS),
            device,
            channels=1,
            dtype="int16",
            callback=lambda block, *_: heard.put(bytes(block)),
        )
        stream.start()
    except sounddevice.PortAudioError as error:
        raise MicrophoneError(
            "We could not use this microphone. Close any other program that is using it, allow "
            f"Oracy in the system's privacy settings, or choose another. ({error.args[0]})"
        ) from error
    try:
        yield Microphone(rate, heard)
    finally:
        stream.close()


def _named(name: str | None) -> int | None:
    known = devices()
    if not known:
        raise MicrophoneError("We found no microphone. Plug one in, and start Oracy again.")
    if not name or name in known:
        return known.get(name or "")
    alike = [number for own, number in known.items() if name.lower() in own.lower()]
    if len(alike) != 1:
        raise MicrophoneError(f'"{name}" is not one of these microphones: {"; ".join(known)}')
    return alike[0]
