"""One answer's audio, as CASA takes it."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from engine.audio.windows import Window


@dataclass(frozen=True)
class Clip:
    answer: int  # its place in the attempt
    windows: tuple[Window, ...]
    states: Tensor  # the shared encoder's, as in `Heard`
    kept: NDArray[np.bool_]  # (frames,) those of the words that count

    def only_kept(self, frames: Tensor) -> Tensor:
        return frames[torch.from_numpy(self.kept)]


Audio = Clip | Tensor  # or its frames alone: (frames, layers, encoder width)
