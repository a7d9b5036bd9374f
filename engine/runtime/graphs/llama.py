"""A Llama-style language model, with a cache of keys and values."""

from typing import Any

import numpy as np
import onnx

from engine.runtime.graphs.graph import FUSED, Graph, ModuleWeights

# A few of SmolLM2's activations are thousands of times the rest, and spoil only their own block.
BLOCK = 64
MAX_TOKENS = 4096


def is_plain_llama(config: Any) -> bool:
    return bool(
        config.model_type == "llama"
        and config.hidden_act == "silu"
        and config.rope_parameters["rope_type"] == "default"
        and config.head_dim % 16 == 0
    )


def llama_graph(weights: ModuleWeights, config: Any, every_token: bool = False) -> Graph:
    """Build the graph from `embeddings`, (1, tokens, width), to the last one's `state`.

    The other outputs are the inputs `keys0`, `values0` and on, with these tokens added.
    """
    graph, size = Graph(weights), config.head_dim
    node = graph.node

    def linear(x: str, *names: str) -> str:
        if every_token:
            return graph.by_rows(x, *graph.joined(*names))
        return graph.in_blocks(x, *graph.joined(*names), BLOCK)

    def normed(x: str, name: str) -> str:
        gains = graph.constant(weights[f"{name}.weight"])
        return node("SimplifiedLayerNormalization", x, gains, epsilon=config.rms_norm_eps)

    x = graph.input("embeddings", 1, "tokens", config.hidden_size)
    total = node("Add", node("Shape", x, start=1, end=2), node("Shape", "keys0", start=2, end=3))
    lengths = [
        node("Cast", length, to=onnx.TensorProto.INT32)
        for length in (node("Sub", total, graph.whole(1)), total)
    ]
    speeds = float(config.rope_parameters["rope_theta"]) ** -(np.arange(0, size, 2) / size)
    angles = np.outer(np.arange(MAX_TOKENS), speeds)
    turns = [graph.constant(turn(angles).astype(np.float32)) for turn in (np.cos, np.sin)]

    for number in range(config.num_hidden_layers):
        layer, shape = f"layers.{number}", (1, config.num_key_value_heads, "past", size)
        y = normed(x, f"{layer}.input_layernorm")
        y, keys, values = graph.nodes(
            3,
            "GroupQueryAttention",
            *(linear(y, *(f"{layer}.self_attn.{name}_proj" for name in "qkv")), "", ""),
            *(graph.input(f"{name}{number}", *shape) for name in ("keys", "values")),
            *lengths,
            *turns,
            domain=FUSED,
            num_heads=config.num_attention_heads,
            kv_num_heads=config.num_key_value_heads,
            do_rotary=1,
        )
        graph.output(f"next_keys{number}", keys)
        graph.output(f"next_values{number}", values)
        x = node("Add", x, linear(y, f"{layer}.self_attn.o_proj"))
        y = normed(x, f"{layer}.post_attention_layernorm")
        gate = node("QuickGelu", linear(y, f"{layer}.mlp.gate_proj"), domain=FUSED, alpha=1.0)
        y = node("Mul", gate, linear(y, f"{layer}.mlp.up_proj"))
        x = node("Add", x, linear(y, f"{layer}.mlp.down_proj"))
    graph.output("state", normed(x if every_token else graph.last(x), "norm"))
    return graph


def head_graph(weights: ModuleWeights) -> Graph:
    """Build the graph from `states`, (replies, width), to their `logits`."""
    graph = Graph(weights)
    states = graph.input("states", "replies", (weight := weights["weight"]).shape[1])
    bias = weights.get("bias", np.zeros(0, np.float32))
    graph.output("logits", graph.in_blocks(states, weight, bias, BLOCK))
    return graph
