"""The backbones as int8 ONNX graphs, for a CPU.

Each is written from its weights, because tracing fixes the lengths and leaves attention unfused.
"""
