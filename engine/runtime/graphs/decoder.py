"""Whisper's decoder, as one graph that reads a window's states and one that reads tokens."""

from engine.runtime.graphs.graph import FUSED, Graph, ModuleWeights

BLOCK = 128


def cross_attention_graph(weights: ModuleWeights, layers: int, heads: int) -> Graph:
    """Build the graph from `states`, (1, frames, width), to cross-attention's keys and values."""
    graph = Graph(weights)
    width = len(weights["layer_norm.bias"])
    states = graph.input("states", 1, "frames", width)
    by_head = graph.whole(1, -1, heads, width // heads)
    for number in range(layers):
        attention = f"layers.{number}.encoder_attn"
        keys, values = (graph.joined(f"{attention}.{name}_proj") for name in "kv")
        for name, (weight, bias), scale, order in (
            ("keys", keys, (width // heads) ** -0.5, [0, 2, 3, 1]),
            ("values", values, 1.0, [0, 2, 1, 3]),
        ):
            x = graph.node("Reshape", graph.product(states, weight * scale, bias * scale), by_head)
            graph.output(f"heard_{name}{number}", graph.node("Transpose", x, perm=order))
    return graph


def decoder_graph(weights: ModuleWeights, layers: int, heads: int) -> Graph:
    """Build the graph from `embeddings`, (1, tokens, width), to the next token's `logits`.

    The other outputs are the inputs `keys0`, `values0` and on, with these tokens added.
    """
    graph = Graph(weights)
    node, affine = graph.node, graph.affine
    width = len(weights["layer_norm.bias"])
    size = width // heads

    def linear(x: str, *names: str) -> str:
        return graph.in_blocks(x, *graph.joined(*names), BLOCK)

    x = graph.input("embeddings", 1, "tokens", width)
    for number in range(layers):
        layer = f"layers.{number}"
        y = affine("LayerNormalization", x, f"{layer}.self_attn_layer_norm")
        y = linear(y, *(f"{layer}.self_attn.{name}_proj" for name in "qkv"))
        y, keys, values = graph.nodes(
            3,
            "MultiHeadAttention",
            *graph.nodes(3, "Split", y, axis=-1),
            *("", "", ""),
            *(graph.input(f"{n}{number}", 1, heads, "past", size) for n in ("keys", "values")),
            domain=FUSED,
            num_heads=heads,
            unidirectional=1,
        )
        graph.output(f"next_keys{number}", keys)
        graph.output(f"next_values{number}", values)
        x = node("Add", x, linear(y, f"{layer}.self_attn.out_proj"))

        # For one token, plain products take a quarter less time than the fused attention.
        y = affine("LayerNormalization", x, f"{layer}.encoder_attn_layer_norm")
        y = linear(y, f"{layer}.encoder_attn.q_proj")
        y = node(
            "Transpose", node("Reshape", y, graph.whole(1, -1, heads, size)), perm=[0, 2, 1, 3]
        )
        y = node("MatMul", y, graph.input(f"heard_keys{number}", 1, heads, size, "frames"))
        values = graph.input(f"heard_values{number}", 1, heads, "frames", size)
        y = node("Transpose", node("MatMul", node("Softmax", y), values), perm=[0, 2, 1, 3])
        y = node("Reshape", y, graph.whole(1, -1, width))
        x = node("Add", x, linear(y, f"{layer}.encoder_attn.out_proj"))

        y = linear(affine("LayerNormalization", x, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        x = node("Add", x, linear(node("Gelu", y, domain=FUSED), f"{layer}.fc2"))
    x = affine("LayerNormalization", graph.last(x), "layer_norm")
    graph.output("logits", linear(x, "embed_tokens"))
    return graph
