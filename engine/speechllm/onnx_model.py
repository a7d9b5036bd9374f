"""Run the compact SpeechLLM on a CPU, with its adapter merged and its layers in int8."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from engine.formats.heads import SpeechLlmSettings
from engine.runtime import devices
from engine.runtime.graphs.decoder_session import DecoderSession, KeyValues
from engine.runtime.graphs.graph import ModuleWeights
from engine.runtime.graphs.llama import head_graph, llama_graph
from engine.speechllm.compact import CompactSpeechLlm
from engine.speechllm.excerpt import Excerpt
from engine.speechllm.network import SpeechLlm

GRAPH = "chat-1"


@dataclass
class OnnxContext:
    """A `DecoderContext` for the ONNX graph, which reads the replies one by one."""

    reader: DecoderSession
    pasts: list[KeyValues]

    def next_states(self, chunks: Sequence[Tensor]) -> Tensor:
        states = []
        for row, chunk in enumerate(chunks):
            state, self.pasts[row] = self.reader.read(chunk.float().numpy(), self.pasts[row])
            states.append(torch.from_numpy(state))
        return torch.stack(states)

    def keep(self, rows: Sequence[int]) -> None:
        self.pasts = [self.pasts[row] for row in rows]


class OnnxSpeechLlm(CompactSpeechLlm):
    """The compact SpeechLLM for inference only. It reads the rubric once, for all replies."""

    def __init__(self, settings: SpeechLlmSettings, source: Path, exported: Path) -> None:
        super().__init__(settings, source, adapted=False)
        del self.llm.model.layers
        self._reader = DecoderSession(exported / "layers.onnx", "state")
        self._head = devices.onnx_session(exported / "head.onnx")
        rubric = self.embed(self._prompt).float().numpy()
        _, self._rubric = self._reader.read(rubric, self._reader.empty_past)

    def begin(self, excerpts: Sequence[Excerpt]) -> OnnxContext:
        return OnnxContext(self._reader, [self._rubric] * len(excerpts))

    def _logits(self, states: Tensor) -> Tensor:
        return torch.from_numpy(self._head.run(None, {"states": states.numpy()})[0])


def export(merged: SpeechLlm, folder: Path) -> None:
    llama_graph(ModuleWeights(merged.llm.model), merged.llm.config).save(folder / "layers.onnx")
    head_graph(ModuleWeights(merged.llm.get_output_embeddings())).save(folder / "head.onnx")
