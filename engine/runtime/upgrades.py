"""Manifests of earlier formats, brought up to date as they are read. No file is changed."""

from typing import Any

from engine.marks import scale


def manifest_from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """Its raters flagged a word by its score, and judged neither stress nor what was heard."""
    if not (phones := manifest.get("phones")):
        return manifest | {"format": 2}
    slope, intercept = phones["calibration"]["word"]
    chance = 1 - (phones["flag_below"] / scale.MAX_WORD - intercept) / slope
    thresholds = {"read": chance, "spoken": chance, "stress": None, "heard": None}
    kept = {name: value for name, value in phones.items() if name != "flag_below"}
    return manifest | {"format": 2, "phones": kept | {"thresholds": thresholds}}
