"""The layers of a BERT-style text encoder."""

from typing import Any

from engine.runtime.graphs.graph import FUSED, Graph, ModuleWeights


def is_plain_bert(config: Any) -> bool:
    return config.model_type in ("bert", "roberta") and config.hidden_act == "gelu"


def bert_graph(weights: ModuleWeights, config: Any) -> Graph:
    """Build the graph from `embeddings` to `states`, both (1, tokens, width)."""
    graph = Graph(weights)

    def linear(x: str, *names: str) -> str:
        return graph.by_rows(x, *graph.joined(*names))

    def added(x: str, y: str, name: str) -> str:
        summed = graph.node("Add", x, linear(y, f"{name}.dense"))
        return graph.affine(
            "LayerNormalization", summed, f"{name}.LayerNorm", epsilon=config.layer_norm_eps
        )

    x = graph.input("embeddings", 1, "tokens", config.hidden_size)
    for number in range(config.num_hidden_layers):
        layer = f"encoder.layer.{number}"
        qkv = (linear(x, f"{layer}.attention.self.{name}") for name in ("query", "key", "value"))
        y = graph.node(
            "MultiHeadAttention", *qkv, domain=FUSED, num_heads=config.num_attention_heads
        )
        x = added(x, y, f"{layer}.attention.output")
        y = graph.node("Gelu", linear(x, f"{layer}.intermediate.dense"), domain=FUSED)
        x = added(x, y, f"{layer}.output")
    graph.output("states", x)
    return graph
