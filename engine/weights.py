"""A head's weights on disk: half precision, and without its backbone's."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from safetensors.torch import save as serialise
from torch import nn

from engine.bundle import BundleError
from engine.upgrades import tensors_from_format_1

BACKBONES = ("llm.", "ears.")


def own_state(network: nn.Module) -> dict[str, torch.Tensor]:
    """A copy of what training changes."""
    return {
        name: tensor.detach().cpu().clone()
        for name, tensor in network.state_dict().items()
        if _is_own(name)
    }


def save(network: nn.Module, path: Path) -> None:
    path.write_bytes(serialise({n: t.half().contiguous() for n, t in own_state(network).items()}))


def load(network: nn.Module, path: Path) -> None:
    try:
        tensors = tensors_from_format_1(load_file(path), network)
        missing, extra = network.load_state_dict(tensors, strict=False)
    except (OSError, SafetensorError, RuntimeError) as error:
        raise BundleError(f"{path} is missing, damaged or not the manifest's: {error}") from error
    # A layer left at its random start must never give a score.
    if wrong := [*filter(_is_own, missing), *extra]:
        raise BundleError(f"{path} does not match the manifest: see {wrong[0]}")
    network.eval()


def _is_own(name: str) -> bool:
    return not name.startswith(BACKBONES) or "lora_" in name
