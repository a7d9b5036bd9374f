"""Run a decoder's graph, a few tokens at a time."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.runtime import devices

KeyValues = dict[str, NDArray[np.float32]]


class DecoderSession:
    """A decoder's graph. Past keys and values are never changed, so texts can share them."""

    def __init__(self, path: Path, output: str) -> None:
        self._session = devices.onnx_session(path)
        self.empty_past: KeyValues = {
            given.name: np.zeros((*given.shape[:2], 0, given.shape[3]), np.float32)
            for given in self._session.get_inputs()
            if "past" in given.shape
        }
        self._outputs = [output, *(f"next_{name}" for name in self.empty_past)]

    def read(
        self, embeddings: NDArray[np.float32], past: KeyValues, **more: NDArray[np.float32]
    ) -> tuple[NDArray[np.float32], KeyValues]:
        """Feed (tokens, width) `embeddings`. Return the last output, and the longer `past`."""
        given = past | more | {"embeddings": embeddings[None]}
        output, *kept = self._session.run(self._outputs, given)
        return output[0, 0], dict(zip(self.empty_past, kept, strict=True))


def length(past: KeyValues) -> int:
    return int(past["keys0"].shape[2])
