"""What the phone recogniser heard, frame by frame."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.phones.lexicon import BLANK

FAINTEST_DB = -25.0


@dataclass(frozen=True)
class Sounds:
    features: NDArray[np.float16]  # (frames, components)
    log_probs: NDArray[np.float32]  # (frames, classes), of CTC's blank and each phone
    frames: NDArray[np.int64]  # these three as in `Window`
    loudness: NDArray[np.float32]
    sounding: NDArray[np.bool_]

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def spoken(self) -> NDArray[np.bool_]:
        """Loud enough to be part of a word, and not its echo or a breath."""
        return self.sounding & (self.loudness > FAINTEST_DB)

    def phone_count(self) -> int:
        """How many phones were heard, with no text to go by."""
        best = self.log_probs.argmax(axis=1)
        return int(np.count_nonzero((best != BLANK) & (np.diff(best, prepend=BLANK) != 0)))
