"""Whisper's encoder as an int8 ONNX graph that takes any length and returns every layer.

The graph is written from the weights, because tracing fixes the length at 30 s and leaves
attention unfused.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

FUSED = "com.microsoft"
# Seven bits: with eight, CPUs without VNNI overflow, and scores would depend on the computer.
MAX_WEIGHT = 63


def encoder_graph(weights: Mapping[str, NDArray[Any]], layers: int, heads: int) -> onnx.ModelProto:
    """From `mel`, (1, bins, 2 x frames), to `layer1` and on, each (1, frames, width)."""
    nodes: list[onnx.NodeProto] = []
    constants: list[onnx.TensorProto] = []

    def constant(array: NDArray[Any]) -> str:
        constants.append(numpy_helper.from_array(array, f"constant{len(constants)}"))
        return constants[-1].name

    def node(kind: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"value{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    def affine(kind: str, x: str, name: str, **attributes: Any) -> str:
        weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return node(kind, x, constant(weight), constant(bias), **attributes)

    def product(x: str, name: str, *bias: NDArray[Any]) -> str:
        weight = weights[f"{name}.weight"]  # (out, in)
        scale = np.abs(weight).max(axis=1).clip(1e-12) / MAX_WEIGHT
        quantised = np.round(weight.T / scale).astype(np.int8)
        inputs = map(constant, (quantised, scale, np.zeros_like(scale, np.int8), *bias))
        return node("DynamicQuantizeMatMul", x, *inputs, domain=FUSED)

    def linear(x: str, name: str) -> str:
        bias = weights.get(f"{name}.bias")
        return product(x, name) if bias is None else product(x, name, bias)

    x = node("Gelu", affine("Conv", "mel", "conv1", pads=[1, 1]), domain=FUSED)
    x = node("Gelu", affine("Conv", x, "conv2", pads=[1, 1], strides=[2]), domain=FUSED)
    x = node("Transpose", x, perm=[0, 2, 1])
    positions = constant(weights["embed_positions.weight"])
    frames = node("Shape", x, start=1, end=2)
    x = node("Add", x, node("Slice", positions, constant(np.zeros(1, np.int64)), frames))

    outputs = []
    for number in range(1, layers + 1):
        layer = f"layers.{number - 1}"
        y = affine("LayerNormalization", x, f"{layer}.self_attn_layer_norm")
        qkv = [linear(y, f"{layer}.self_attn.{name}_proj") for name in "qkv"]
        y = node("MultiHeadAttention", *qkv, domain=FUSED, num_heads=heads)
        x = node("Add", x, linear(y, f"{layer}.self_attn.out_proj"))
        y = linear(affine("LayerNormalization", x, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        y = node("Gelu", y, domain=FUSED)
        # One scale quantises all frames, and a few frames here are a hundred times the rest.
        # Levelling them first cuts the last layer's error by more than half.
        peaks = node("Max", node("ReduceMax", y, axes=[-1]), constant(np.full(1, 0.5, np.float32)))
        y = node("Mul", product(node("Div", y, peaks), f"{layer}.fc2"), peaks)
        x = node("Add", x, node("Add", y, constant(weights[f"{layer}.fc2.bias"])))
        output = affine("LayerNormalization", x, "layer_norm") if number == layers else x
        nodes.append(helper.make_node("Identity", [output], [f"layer{number}"]))
        outputs.append(_tensor(f"layer{number}", [1, "frames", len(weights["conv1.bias"])]))

    mel = _tensor("mel", [1, weights["conv1.weight"].shape[1], "mel_frames"])
    graph = helper.make_graph(nodes, "whisper_encoder", [mel], outputs, constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=9)


def _tensor(name: str, shape: list[int | str]) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
