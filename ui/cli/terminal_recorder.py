"""Recording in a terminal, with a timer and a level meter."""

import math
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile

from engine.errors import OracyError
from ui.desktop import microphone

METER_WIDTH, METER_DB = 20, 60


def record(path: Path, device: str | None, seconds: float) -> None:
    """Record until Enter, Ctrl+C or the time is up. The audio is on disk however it ends."""
    with microphone.opened(device) as source, _created(path, source.rate) as file:
        print(f"Recording to {path}. Speak now, and press Enter to stop.", file=sys.stderr)
        entered = _when_entered()
        with suppress(KeyboardInterrupt):
            while file.frames < seconds * source.rate and not entered.is_set():
                file.write(block := np.frombuffer(source.read(), np.int16))
                file.flush()
                if sys.stderr.isatty():
                    left = max(math.ceil(seconds - file.frames / source.rate), 0)
                    print(f"\r[{_meter(block)}] {left:3} s left", end="", file=sys.stderr)
    print(file=sys.stderr)


def _created(path: Path, rate: int) -> soundfile.SoundFile:
    try:
        path.touch(0o600, exist_ok=False)
    except OSError as error:
        raise OracyError(f"Cannot record to {path}: {error.strerror}") from error
    return soundfile.SoundFile(path, "w", rate, 1, "PCM_16", format="WAV")


def _when_entered() -> threading.Event:
    entered = threading.Event()

    def wait() -> None:
        with suppress(OSError):
            if os.read(0, 1024):  # the end of a closed input is no key
                entered.set()

    threading.Thread(target=wait, daemon=True).start()
    return entered


def _meter(block: np.ndarray) -> str:
    decibels = 20 * math.log10(max(np.abs(block / 2**15).max(), 1e-6))
    return ("#" * round(METER_WIDTH * (1 + decibels / METER_DB))).ljust(METER_WIDTH)
