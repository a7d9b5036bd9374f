"""Transcribe a recording while it is still being recorded."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from engine.answer.transcriber import TranscribedWindow, Transcriber
from engine.audio.samples import SAMPLE_RATE, read_audio
from engine.audio.windows import cut_so_far
from engine.errors import Refusal


@dataclass
class LiveRecording:
    path: Path
    windows: list[TranscribedWindow] = field(default_factory=list)
    wanted_bytes: float = 0  # about the size at which another window will be settled

    @property
    def frames(self) -> int:
        return sum(len(one.window.frames) for one in self.windows)

    def catch_up(
        self, transcriber: Transcriber, *, whole: bool, enough: Callable[[], bool]
    ) -> bool:
        """Transcribe the new windows. Return False if `enough` stopped it before the last."""
        try:
            size, samples = self.path.stat().st_size, read_audio(self.path)
        except (OSError, Refusal):  # scoring will say why, if that is still so by then
            return True
        settled, settling = cut_so_far(samples, whole=whole)
        before = self.windows
        for number, one in enumerate(transcriber.transcribe_windows(settled, before)):
            if number >= len(before) or one is not before[number]:
                self.windows = [*self.windows[:number], one]
                if enough() and number + 1 < len(settled):
                    return False
        self.wanted_bytes = size * settling * SAMPLE_RATE / len(samples)
        return True
