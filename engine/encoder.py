"""The one pass of Whisper's encoder that recognition, delivery and phones all read."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from transformers import WhisperConfig, WhisperFeatureExtractor, WhisperModel

from engine import backbones
from engine.audio import Samples
from engine.encoder_graph import encoder_graph
from engine.windows import FRAME_SAMPLES

# Layer number, from 1, to (frames, width). Half precision, so that cached states equal served ones.
States = dict[int, NDArray[np.float16]]

# Windows are not padded to 30 s. This much silence tells the encoder that the speech has ended.
PADDING_FRAMES = 25
GRAPH = "encoder-1"  # names the converted model, and with it cached states


class Encoder:
    def __init__(self, backbone: str) -> None:
        source = backbones.download(backbone)
        self.backbone = backbone
        self.last_layer: int = WhisperConfig.from_pretrained(source).encoder_layers
        self._mel = WhisperFeatureExtractor.from_pretrained(source)
        onnxruntime.disable_telemetry_events()  # Windows has a channel of its own
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        # Idle threads would spin on the cores that torch and CTranslate2 need next.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = False  # no two windows have the same length
        graph = backbones.converted(backbone, GRAPH, _export) / "encoder.onnx"
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def mel(self, samples: Samples) -> NDArray[np.float32]:
        padded = np.pad(samples, (0, PADDING_FRAMES * FRAME_SAMPLES))
        features = self._mel(padded, sampling_rate=self._mel.sampling_rate, padding="longest")
        return np.asarray(features["input_features"], np.float32)  # (1, bins, 2 x frames)

    def encode(self, samples: Samples, layers: Iterable[int]) -> States:
        """The states end with `PADDING_FRAMES` that belong to no audio."""
        layers = sorted(set(layers))
        outputs = self._session.run([f"layer{n}" for n in layers], {"mel": self.mel(samples)})
        return {n: states[0].astype(np.float16) for n, states in zip(layers, outputs, strict=True)}


def encoder_width(backbone: str) -> int:
    return int(WhisperConfig.from_pretrained(backbones.download(backbone)).d_model)


def stack(states: States, layers: Iterable[int]) -> torch.Tensor:
    """A window's own frames as a head takes them: (frames, layers, width)."""
    return torch.from_numpy(np.stack([states[n][:-PADDING_FRAMES] for n in layers], axis=1))


def _export(source: Path, folder: Path) -> None:
    encoder = WhisperModel.from_pretrained(source, dtype=torch.float32).encoder
    weights = {name: tensor.numpy() for name, tensor in encoder.state_dict().items()}
    config = encoder.config
    graph = encoder_graph(weights, config.encoder_layers, config.encoder_attention_heads)
    (folder / "encoder.onnx").write_bytes(graph.SerializeToString())
