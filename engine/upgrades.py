"""Bundles of earlier formats, brought up to date as they are read. Their files are not changed."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from engine import scale


def manifest_from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """Its raters flagged a word by its score, and judged neither stress nor what was heard."""
    if not (phones := manifest.get("phones")):
        return manifest | {"format": 2}
    slope, intercept = phones["calibration"]["word"]
    chance = 1 - (phones["flag_below"] / scale.MAX_WORD - intercept) / slope
    thresholds = {"read": chance, "spoken": chance, "stress": None, "heard": None}
    kept = {name: value for name, value in phones.items() if name != "flag_below"}
    return manifest | {"format": 2, "phones": kept | {"thresholds": thresholds}}


def tensors_from_format_1(tensors: dict[str, Tensor], network: nn.Module) -> dict[str, Tensor]:
    """Its raters give later measures no weight, and their one word output serves as all three."""
    if len(tensors.get("raters.0.word_score.3.bias", ())) != 1:
        return tensors
    shapes, upgraded = network.state_dict(), dict(tensors)
    for name, tensor in tensors.items():
        if ".word_score.3." in name:
            upgraded[name] = torch.cat([tensor] * 3)
        elif name in shapes and name.endswith((".measures.weight", ".sentence_score.1.weight")):
            upgraded[name] = functional.pad(tensor, (0, shapes[name].shape[1] - tensor.shape[1]))
    return upgraded
