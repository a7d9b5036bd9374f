"""Whisper's decoder: it predicts the next token from a window's states and the tokens so far."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import DynamicCache, EncoderDecoderCache, WhisperConfig, WhisperModel

from engine.runtime import backbones, devices
from engine.runtime.graphs.decoder import cross_attention_graph, decoder_graph
from engine.runtime.graphs.decoder_session import DecoderSession, length
from engine.runtime.graphs.graph import ModuleWeights

GRAPH = "decoder-2"

# Adds tokens to a text in progress, and gives the next one's logits.
Read = Callable[[Sequence[int]], NDArray[np.float32]]
# Starts a new text about some frames of one window.
Begin = Callable[[slice], Read]


class GraphDecoder:
    """The int8 decoder, for a CPU. There a token's cost is that of fetching the weights."""

    kind = GRAPH

    def __init__(self, backbone: str) -> None:
        folder = backbones.converted(backbone, GRAPH, _export)
        self._cross_attention = devices.onnx_session(folder / "listening.onnx")
        self._decoder = DecoderSession(folder / "reading.onnx", "logits")
        self._tokens = np.load(folder / "tokens.npy", mmap_mode="r")  # few rows are ever read
        self._positions = np.load(folder / "positions.npy")

    def attend_to(self, states: NDArray[np.float32]) -> Begin:
        names = [output.name for output in self._cross_attention.get_outputs()]
        attended = dict(
            zip(names, self._cross_attention.run(names, {"states": states[None]}), strict=True)
        )

        def begin(frames: slice) -> Read:
            past = self._decoder.empty_past
            heard = {  # keys are (1, heads, size, frames), and values (1, heads, frames, size)
                name: np.ascontiguousarray(
                    one[..., frames] if "keys" in name else one[:, :, frames]
                )
                for name, one in attended.items()
            }

            def read(tokens: Sequence[int]) -> NDArray[np.float32]:
                nonlocal past
                places = self._positions[length(past) :][: len(tokens)]
                logits, past = self._decoder.read(
                    self._tokens[list(tokens)] + places, past, **heard
                )
                return logits

            return read

        return begin


class TorchDecoder:
    """The torch decoder, for a GPU, which has no kernels for the int8 graphs."""

    kind = "torch"

    def __init__(self, backbone: str) -> None:
        whisper = WhisperModel.from_pretrained(backbones.download(backbone), dtype=torch.float32)
        self._model = whisper.decoder.to(devices.device())

    def attend_to(self, states: NDArray[np.float32]) -> Begin:
        model = self._model
        attended = torch.from_numpy(states[None]).to(model.device)

        def begin(frames: slice) -> Read:
            past = EncoderDecoderCache(DynamicCache(), DynamicCache())

            @torch.inference_mode()
            def read(tokens: Sequence[int]) -> NDArray[np.float32]:
                given = torch.tensor([tokens], device=model.device)
                found = model(given, encoder_hidden_states=attended[:, frames], cache=past)
                return (model.embed_tokens.weight @ found.last_hidden_state[0, -1]).cpu().numpy()

            return read

        return begin


def _export(source: Path, folder: Path) -> None:
    decoder = WhisperModel.from_pretrained(source, dtype=torch.float32).decoder
    weights = ModuleWeights(decoder)
    config = WhisperConfig.from_pretrained(source)
    sizes = config.decoder_layers, config.decoder_attention_heads
    cross_attention_graph(weights, *sizes).save(folder / "listening.onnx")
    decoder_graph(weights, *sizes).save(folder / "reading.onnx")
    np.save(folder / "tokens.npy", weights["embed_tokens.weight"].astype(np.float16))
    np.save(folder / "positions.npy", weights["embed_positions.weight"])
