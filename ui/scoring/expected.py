"""Recordings that have not been sent yet, heard while the scorer has nothing else to do."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from storage.recordings import Recording

if TYPE_CHECKING:
    from engine.assessor import Ahead
    from engine.growing import Growing
    from engine.listener import Listener

STOPPED_SECONDS = 1.5  # the recorder sends a chunk every second
KEPT_SECONDS = 600
MAX_FRAMES = 30_000  # ten minutes of speech in all, which take 300 MB


@dataclass(frozen=True)
class Arrival:
    recording: Recording
    at: float

    @property
    def is_whole(self) -> bool:
        size = self.recording.whole_size
        return size == self.recording.size if size else self.age > STOPPED_SECONDS

    @property
    def age(self) -> float:
        return time.monotonic() - self.at


class Expected:
    """Any thread may `note`. The rest is for the scorer's."""

    def __init__(self) -> None:
        self._arrivals: dict[Path, Arrival] = {}
        self._heard: dict[Path, Growing] = {}
        self._finished: dict[Path, int] = {}  # the size at which each was heard to its end

    @property
    def is_watching(self) -> bool:
        """Some may turn out to have stopped."""
        return any(one.age < 2 * STOPPED_SECONDS for one in list(self._arrivals.values()))

    def note(self, recording: Recording) -> None:
        self._arrivals[recording.path] = Arrival(recording, time.monotonic())

    def hear_next(self, listener: "Listener", interrupted: Callable[[], bool]) -> bool:
        from engine.growing import Growing

        arrivals = self._arrivals.copy()
        self.take(p for p, one in arrivals.items() if one.age > KEPT_SECONDS or not p.exists())
        for path, arrival in arrivals.items():
            if path not in self._arrivals or self._is_full():
                continue
            heard = self._heard.setdefault(path, Growing(path))
            size, whole = arrival.recording.size, arrival.is_whole
            grown = not arrival.recording.whole_size and size >= heard.wanted_bytes
            if self._finished.get(path) != size and (whole or grown):
                done = heard.hear(
                    listener, whole=whole, enough=lambda: interrupted() or self._is_full()
                )
                if whole and done:
                    self._finished[path] = size
                return True
        return False

    def take(self, paths: Iterable[Path]) -> "Ahead":
        """What was heard of them, which is then forgotten."""
        taken = {path: self._heard.pop(path, None) for path in list(paths)}
        for path in taken:
            self._arrivals.pop(path, None)
            self._finished.pop(path, None)
        return {path: heard.pieces for path, heard in taken.items() if heard}

    def _is_full(self) -> bool:
        return sum(heard.frames for heard in self._heard.values()) >= MAX_FRAMES
