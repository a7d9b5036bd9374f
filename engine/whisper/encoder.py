"""Whisper's encoder. Recognition, delivery and the phone scorer all read its one pass."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, WhisperConfig, WhisperFeatureExtractor, WhisperModel

from engine.audio.samples import Samples
from engine.runtime import backbones, devices
from engine.runtime.graphs.encoder import encoder_graph
from engine.runtime.graphs.graph import ModuleWeights
from engine.whisper import torch_encoder
from engine.whisper.torch_encoder import PADDING_FRAMES

# Layer number, from 1, to (frames, width). Half precision, so that cached states equal served ones.
States = dict[int, NDArray[np.float16]]

GRAPH = "encoder-1"  # names the converted model, and with it cached states


class Encoder:
    """The encoder: an int8 ONNX graph on a CPU, and torch's on a GPU.

    A graph runs all of its layers, whichever are asked for. With a `depth`, it has only so many.
    """

    def __init__(self, backbone: str, depth: int | None = None) -> None:
        in_torch = not devices.uses_onnx()
        source = backbones.download(backbone, weights=in_torch)
        self.backbone, self.kind = backbone, "torch" if in_torch else GRAPH
        self.last_layer: int = WhisperConfig.from_pretrained(source).encoder_layers
        self._mel = WhisperFeatureExtractor.from_pretrained(source)
        self._torch_model = (
            torch_encoder.TorchWhisperEncoder(source).to(devices.device()) if in_torch else None
        )
        self._session = None if in_torch else devices.onnx_session(_graph(backbone, depth))

    def mel(self, samples: Samples) -> NDArray[np.float32]:
        return torch_encoder.mel(self._mel, samples)

    @torch.no_grad()
    def encode(self, samples: Samples, layers: Iterable[int]) -> States:
        """Encode a window. The states end with `PADDING_FRAMES` that belong to no audio."""
        layers = sorted(set(layers))
        if self._torch_model:
            outputs = self._torch_model([samples], layers)[0].transpose(0, 1)[:, None].cpu().numpy()
        elif self._session:
            outputs = self._session.run([f"layer{n}" for n in layers], {"mel": self.mel(samples)})
        return {n: states[0].astype(np.float16) for n, states in zip(layers, outputs, strict=True)}


def encoder_width(backbone: str, family: str = "whisper") -> int:
    source = torch_encoder.source(backbone, family, weights=False)
    return int(AutoConfig.from_pretrained(source).hidden_size)


def stack(states: States, layers: Iterable[int]) -> torch.Tensor:
    """Stack a window's layers for a head, without the padding: (frames, layers, width)."""
    return torch.from_numpy(np.stack([states[n][:-PADDING_FRAMES] for n in layers], axis=1))


def _graph(backbone: str, depth: int | None) -> Path:
    name = f"{GRAPH}-to-{depth}" if depth else GRAPH
    return backbones.converted(backbone, name, partial(_export, depth=depth)) / "encoder.onnx"


def _export(source: Path, folder: Path, depth: int | None) -> None:
    encoder = WhisperModel.from_pretrained(source, dtype=torch.float32).encoder
    layers, heads = encoder.config.encoder_layers, encoder.config.encoder_attention_heads
    graph = encoder_graph(ModuleWeights(encoder), layers, heads, depth or layers)
    graph.save(folder / "encoder.onnx")
