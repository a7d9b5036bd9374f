"""Runs a decoder's graph, a few tokens at a time."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.runtime import devices

Values = dict[str, NDArray[np.float32]]


class Reader:
    """The keys and values of what was read are never changed in place, so texts can share them."""

    def __init__(self, path: Path, output: str) -> None:
        self._session = devices.onnx_session(path)
        self.nothing: Values = {
            given.name: np.zeros((*given.shape[:2], 0, given.shape[3]), np.float32)
            for given in self._session.get_inputs()
            if "past" in given.shape
        }
        self._outputs = [output, *(f"next_{name}" for name in self.nothing)]

    def read(
        self, embeddings: NDArray[np.float32], past: Values, **more: NDArray[np.float32]
    ) -> tuple[NDArray[np.float32], Values]:
        """The output after the last of (tokens, width) `embeddings`, and `past` with them added."""
        given = past | more | {"embeddings": embeddings[None]}
        output, *kept = self._session.run(self._outputs, given)
        return output[0, 0], dict(zip(self.nothing, kept, strict=True))


def length(past: Values) -> int:
    return int(past["keys0"].shape[2])
