"""Compare whole results with those stored in `tests/engine/pins/`.

Where the processor and libraries are those that wrote the pins, every field must be equal.
Elsewhere that cannot hold. A change of one part in 10^7 in the spectrogram flips roundings in the
int8 encoder, which moves most scores by a few hundredths, and now and then a word or a label.
There, the fields in `STEADY` must be equal and those in `TOLERANCES` close.

To write the pins again, run the tests with ORACY_WRITE_PINS=1 and OMP_NUM_THREADS=1.
"""

import hashlib
import json
import os
import platform
import warnings
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import numpy as np
import onnxruntime
import torch

FOLDER = Path(__file__).parent / "engine" / "pins"

# Any other text is stored as a digest, since it may quote a corpus.
READABLE = {"bundle", "status", "reason", "warnings", "level", "label", "issue", "source"}
STEADY = ("bundle", "part", "status", "reason", "warnings", "answers.status", "answers.reason")
# Of the mean difference in a field. Such noise moved a level by 0.01, and an aspect by up to 0.04.
TOLERANCES = {
    **dict.fromkeys(("score", "range", "delivery", "content"), 0.1),
    **dict.fromkeys(("contribution.delivery", "contribution.content"), 0.1),
    **dict.fromkeys((f"answers.{a}.score" for a in ("accuracy", "fluency", "prosody")), 0.1),
    "contribution.baseline": 0,
    "answers.duration": 0.02,
    "answers.words.score": 0.1,
    "answers.words.start": 0.02,
    "answers.words.end": 0.02,
    "answers.words.phones.score": 0.03,
}
# If one of these differs, other sounds were scored, and no tolerance is honest.
HEARD = ("answers.words.text", "answers.words.phones.phone")


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:8]


def arithmetic():
    """What decides the last bits of a sum, apart from Oracy's own code."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else [platform.processor()]
    named = {line for line in lines if line.startswith(("model", "cpu family", "CPU part"))}
    return {
        "processor": digest([platform.system(), platform.machine(), sorted(named or lines)]),
        "kernels": "CUDA" if torch.cuda.is_available() else torch.backends.cpu.get_cpu_capability(),
        "threads": torch.get_num_threads(),
        "onnxruntime": onnxruntime.__version__,
        **{name: version(name) for name in ("av", "numpy", "scipy", "torch", "transformers")},
    }


def columns(result):
    """Each field's values in order, by a name such as `answers.words.score`."""
    found = defaultdict(list)

    def add(name, value):
        if isinstance(value, dict):
            for key, inner in value.items():
                add(f"{name}.{key}".lstrip("."), inner)
        elif isinstance(value, list):
            found[f"{name}.count"].append(len(value))
            for inner in value:
                add(name, inner)
        else:
            found[name].append(value)

    add("", result.model_dump(mode="json"))
    return {name: _stored(name, values) for name, values in found.items()}


def _stored(name, values):
    if name.rpartition(".")[2] not in READABLE and any(isinstance(v, str) for v in values):
        return digest(values)
    return values if any(value is not None for value in values) else None


def differences(pinned, found):
    for field in pinned | found:
        was, now = pinned.get(field, "absent"), found.get(field, "absent")
        if was == now:
            continue
        if _are_paired(was, now):
            n = next(n for n in range(len(was)) if was[n] != now[n])
            field, was, now = f"{field}[{n}]", was[n], now[n]
        yield f"{field} was {was}, is {now}"


def large_differences(pinned, found):
    yield from differences(
        *({field: one.get(field) for field in STEADY} for one in (pinned, found))
    )
    if not _heard_alike(pinned, found):
        return
    for field, tolerance in TOLERANCES.items():
        was, now = pinned.get(field), found.get(field)
        if not _are_paired(was, now):
            yield from differences({field: was}, {field: now})
        elif (gap := np.nanmean(abs(np.array(was, float) - np.array(now, float)))) > tolerance:
            yield f"{field} moved by {gap:.3f}, more than {tolerance}"


def _heard_alike(pinned, found):
    return all(pinned.get(field) == found.get(field) for field in HEARD)


def _are_paired(was, now):
    return isinstance(was, list) and isinstance(now, list) and len(was) == len(now)


def check(file_name, results):
    """`results` has an assessment for each name."""
    path = FOLDER / f"{file_name}.json"
    found = {name: columns(result) for name, result in results.items()}
    if os.environ.get("ORACY_WRITE_PINS") == "1":
        _write(path, {"arithmetic": arithmetic()} | found)
    pinned = json.loads(path.read_text())
    is_exact = pinned.pop("arithmetic") == arithmetic()
    assert list(found) == list(pinned), f"{path.name} pins other cases"
    compare = differences if is_exact else large_differences
    faults = [f"{name}: {fault}" for name in found for fault in compare(pinned[name], found[name])]
    if not is_exact:
        warnings.warn(f"{path.name} is from another set-up: compared loosely", stacklevel=2)
        others = [name for name in found if not _heard_alike(pinned[name], found[name])]
        if len(others) > len(found) / 3:
            faults += [f"{name}: {' or '.join(HEARD)} differs" for name in others]
    assert not faults, "\n".join(["Results have changed:", *faults])


def _write(path, cases):
    """One field on each line, so that a diff shows what moved."""

    def block(fields):
        return ",\n".join(f'"{k}":{json.dumps(v, separators=",:")}' for k, v in fields.items())

    blocks = ",\n".join(f'"{name}":{{\n{block(fields)}\n}}' for name, fields in cases.items())
    path.write_text(f"{{\n{blocks}\n}}\n")
