"""Say how likely a text is, under a small language model with no adapter."""

from pathlib import Path

import numpy as np
from scipy.special import log_softmax
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM

from engine.runtime import backbones, devices
from engine.runtime.graphs.decoder_session import BufferedSession
from engine.runtime.graphs.graph import Graph, ModuleWeights
from engine.runtime.graphs.llama import is_plain_llama, writer_graph

GRAPH = "likelihood-2"
MAX_TOKENS = 300


class LanguageModel:
    """It keeps its state, so a text that begins like the last one is quick."""

    def __init__(self, name: str) -> None:
        folder = backbones.converted(name, GRAPH, _export)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # a learner's words are only text
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._layers = BufferedSession(folder / "layers.onnx", MAX_TOKENS)
        self._head = devices.onnx_session(folder / "head.onnx")
        self._ids: list[int] = []
        self._each: list[float] = []  # the log chance of each token after the first

    def log_chance(self, text: str) -> float:
        ids = self._tokenizer.encode(f"\n{text}").ids[:MAX_TOKENS]
        pairs = enumerate(zip(ids, self._ids, strict=False))
        same = next((n for n, (new, old) in pairs if new != old), min(len(ids), len(self._ids)))
        if max(same, 1) < len(ids):
            self._read(ids, max(same - 1, 0))
        return sum(self._each[: len(ids) - 1])

    def _read(self, ids: list[int], start: int) -> None:
        self._layers.length = start
        states = self._layers.read(self._embeddings[ids[start:-1]].astype(np.float32))
        (logits,) = self._head.run(None, {"states": states})
        chances = log_softmax(logits, axis=1)[np.arange(len(logits)), ids[start + 1 :]]
        self._ids, self._each = ids, self._each[:start] + chances.tolist()


def _export(source: Path, folder: Path) -> None:
    model = AutoModelForCausalLM.from_pretrained(source)
    if not is_plain_llama(model.config):
        raise backbones.BackboneError(f"{source}: expected a Llama with plain rotary positions")
    layers = writer_graph(ModuleWeights(model.model), model.config, folder / "layers.bin", None)
    layers.save(folder / "layers.onnx")
    head = Graph(ModuleWeights(model.get_output_embeddings()))
    weight = head.weights["weight"]
    states = head.input("states", "tokens", weight.shape[1])
    head.output("logits", head.by_rows(states, weight, np.zeros(0, np.float32)))
    head.save(folder / "head.onnx")
    np.save(folder / "embeddings.npy", model.get_input_embeddings().weight.detach().half().numpy())
    (folder / "tokenizer.json").write_bytes((source / "tokenizer.json").read_bytes())
