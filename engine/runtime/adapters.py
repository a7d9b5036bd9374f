"""Add LoRA adapters to frozen models, merge them, and cache the merged models' graphs."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from torch import nn

from engine.bundle import BundleError
from engine.formats.checksum import without_checksum
from engine.formats.heads import Lora
from engine.runtime import backbones, weights


def exported(
    backbone: str, graph: str, trained: Path, lora: Lora, export: Callable[[Path], None]
) -> Path:
    """Return the folder that `export` fills, once for each file of `trained` weights."""
    weights.check(trained)
    content = without_checksum(trained.read_bytes())
    name = hashlib.sha256(content + repr(lora).encode()).hexdigest()[:16]
    return backbones.converted(backbone, f"{graph}-{name}", lambda _, folder: export(folder))


def add_lora(model: nn.Module, lora: Lora, name: str = "default") -> None:
    import peft  # takes seconds to import

    layers = {f".{name}" for name, _ in model.named_modules()}
    for target in lora.targets:  # peft complains only if none of them is there
        if not any(layer.endswith(f".{target}") for layer in layers):
            raise BundleError(f"{type(model).__name__} has no layer {target} to put an adapter on")
    config = peft.LoraConfig(
        r=lora.rank,
        lora_alpha=lora.alpha,
        lora_dropout=lora.dropout,
        target_modules=list(lora.targets),
    )
    peft.inject_adapter_in_model(config, model, name)
    for layer in model.modules():
        if isinstance(layer, peft.tuners.lora.LoraLayer):
            layer.cast_input_dtype_enabled = False  # `mixed_precision` would only cast it back
    for parameter in model.parameters():
        if parameter.requires_grad:
            parameter.data = parameter.data.float()  # a small step is lost in 16 bits


def merge_lora(model: nn.Module) -> None:
    """Fold the adapter into the weights. The model is then faster, and cannot be trained."""
    from peft.tuners.lora import LoraLayer

    for name, layer in list(model.named_modules()):
        if isinstance(layer, LoraLayer):
            layer.merge()
            model.set_submodule(name, layer.get_base_layer())
