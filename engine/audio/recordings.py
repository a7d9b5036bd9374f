"""The first stage: read an attempt's recordings, and cut each into windows."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engine.attempt import Answer, Attempt
from engine.audio import screening
from engine.audio.samples import Samples, read_audio
from engine.audio.windows import Window, cut
from engine.errors import Refusal


@dataclass(frozen=True)
class WindowedAudio:
    path: Path
    samples: Samples
    windows: list[Window]


def read_recordings(attempt: Attempt) -> Iterator[WindowedAudio | Refusal | None]:
    """Yield an item for each answer. A recording is decoded only when its turn comes."""
    try:
        screening.check_attempt(attempt)
    except Refusal as refusal:
        return iter([refusal.detached()] * len(attempt.answers))
    return map(read_recording, attempt.answers)


def read_recording(answer: Answer) -> WindowedAudio | Refusal | None:
    """Read one answer's audio, or say why it cannot be read. A typed answer gives None."""
    if answer.audio is None:
        return None
    try:
        screening.check_file(answer.audio)
        samples = read_audio(answer.audio)
    except Refusal as refusal:
        return refusal.detached()
    return WindowedAudio(answer.audio, samples, cut(samples))
