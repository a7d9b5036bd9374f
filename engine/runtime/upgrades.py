"""Manifests of earlier formats, brought up to date as they are read. No file is changed."""

import re
from typing import Any

from engine.marks import scale

# What Oracy used for every bundle, until format 6 put it in the manifest.
EARLIER_RETEST_NOISE = {
    "score": 0.45,
    "delivery": 0.35,
    "content": 0.8,
    "measured_words": 60,
    "accuracy": 1.8,
    "fluency": 1.2,
    "prosody": 1.1,
    "word": 2.2,
}
FORMAT_6 = re.compile(rb'("format": *)6(?:,\s*"upgraded_from": *(\d))?')
RETEST_NOISE = re.compile(rb',\s*"retest_noise": *\{[^{}]*\}')


def manifest_from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """Its raters flagged a word by its score, and judged neither stress nor what was heard."""
    if not (phones := manifest.get("phones")):
        return manifest | {"format": 2}
    slope, intercept = phones["calibration"]["word"]
    chance = 1 - (phones["flag_below"] / scale.MAX_WORD - intercept) / slope
    thresholds = {"read": chance, "spoken": chance, "stress": None, "heard": None}
    kept = {name: value for name, value in phones.items() if name != "flag_below"}
    return manifest | {"format": 2, "phones": kept | {"thresholds": thresholds}}


def manifest_from_format_5(manifest: dict[str, Any]) -> dict[str, Any]:
    """Add the retest noise, which no earlier format holds."""
    return {"retest_noise": EARLIER_RETEST_NOISE} | manifest | {"format": 6}


def fingerprinted_bytes(manifest: bytes) -> bytes:
    """Take out of a manifest file all that format 6 added.

    Stored results and teachers' adjustments are tied to a bundle's fingerprint. The retest noise
    changes no score, so adding it or measuring it again must not change the fingerprint. A file
    that was brought up from a format before 5 gives that format as `upgraded_from`.
    """
    earlier = FORMAT_6.sub(lambda found: found[1] + (found[2] or b"5"), manifest, count=1)
    return RETEST_NOISE.sub(b"", earlier)
