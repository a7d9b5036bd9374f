"""Measure noise and clipping, and decide whether a recording is good enough to judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.audio.sample_rate import Samples
from engine.audio.windows import FRAME_SAMPLES, Window
from engine.result import Caution

# Past the first of each pair a result is less sure. Past the second, 6 to 9% of the words of
# well-read sentences were flagged, against under 2% before it.
NOISY_DB, TOO_NOISY_DB = 15.0, 12.0
CLIPPED_SHARE, TOO_CLIPPED_SHARE = 0.01, 0.3

TOO_NOISY = "There was too much noise to judge this recording. Try again in a quieter place."
TOO_CLIPPED = (
    "This recording was too loud to judge. Sit further from the microphone or turn it down, "
    "and try again."
)


@dataclass(frozen=True)
class Quality:
    signal_to_noise: float  # dB
    clipped_share: float  # of the samples of speech

    @classmethod
    def of(cls, samples: Samples, windows: Sequence[Window]) -> Self:
        """Measure a recording by the windows of it that hold speech."""
        size = np.abs(samples)
        speech = sum(window.sounding.sum() for window in windows) * FRAME_SAMPLES
        lengths = [len(window.frames) for window in windows]
        noise = np.average([window.signal_to_noise for window in windows], weights=lengths)
        return cls(float(noise), np.count_nonzero(size > 0.97 * size.max()) / speech)

    @property
    def warnings(self) -> tuple[Caution, ...]:
        found: dict[Caution, bool] = {
            "noisy": self.signal_to_noise < NOISY_DB,
            "clipped": self.clipped_share > CLIPPED_SHARE,
        }
        return tuple(name for name, present in found.items() if present)

    @property
    def too_poor(self) -> str | None:
        """The message for the learner if the recording cannot be judged, and otherwise None."""
        if self.clipped_share > TOO_CLIPPED_SHARE:
            return TOO_CLIPPED
        return TOO_NOISY if self.signal_to_noise < TOO_NOISY_DB else None
