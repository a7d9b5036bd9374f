"""Choose the device, the back end and the precision that every model runs with."""

from pathlib import Path

import onnxruntime
import torch

from engine.runtime import memory

# On a CPU, torch's fused attention takes two to three times as long in bfloat16.
SHORT_TEXT_ATTENTION = "eager"


def has_gpu() -> bool:
    return torch.cuda.is_available()


def device() -> torch.device:
    return torch.device("cuda" if has_gpu() else "cpu")


def device_name() -> str:
    return f"CUDA ({torch.cuda.get_device_name()})" if has_gpu() else "the CPU"


def uses_onnx() -> bool:
    """Whether backbones run as int8 ONNX graphs, or in torch. CUDA has no kernels for them."""
    return not has_gpu()


def fast_dtype() -> torch.dtype:
    """Choose bfloat16 where the hardware has it. It is nearly three times as fast there.

    Elsewhere it is very slow.
    """
    if has_gpu():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def load_dtype(adapted: bool) -> torch.dtype | str:
    """Choose the type to load a backbone in.

    One whose layers run as a graph keeps its file's type, so most of it is never read.
    """
    return fast_dtype() if adapted else "auto"


def mixed_precision() -> torch.autocast:
    return torch.autocast(device().type, torch.bfloat16, fast_dtype() == torch.bfloat16)


def onnx_session(path: Path, *, keeps_memory: bool = False) -> onnxruntime.InferenceSession:
    """Load an ONNX graph on the CPU. With `keeps_memory`, it reuses its buffers between runs."""
    onnxruntime.disable_telemetry_events()  # Windows has a channel of its own
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    # Idle threads would spin on the cores that torch or another graph needs next.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if not keeps_memory:
        options.enable_mem_pattern = False  # no two inputs have the same length
        options.enable_cpu_mem_arena = False  # each graph would keep the most that it ever needed
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    memory.release()
    return session
