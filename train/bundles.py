"""Writes a bundle: one new head, and the others as they are in an existing bundle."""

import shutil
from pathlib import Path

from jinja2 import Template
from torch import nn

from engine.bundle import MANIFEST, MODEL_CARD, Bundle, Head
from engine.runtime import weights

CARD = Path(__file__).parent / "model_card.md.jinja"


def write_bundle(base: Bundle, kind: str, head: Head, network: nn.Module, out: Path) -> Bundle:
    """It takes the name of its folder. Its manifest comes last, so it opens only if whole."""
    manifest = base.manifest.model_copy(update={"name": out.resolve().name, kind: head})
    out.mkdir(parents=True, exist_ok=True)
    for path in base.folder.glob("*.safetensors"):
        shutil.copyfile(path, out / path.name)
    weights.save(network, Bundle(out, manifest).weights(kind))
    card = Template(CARD.read_text("utf-8"), trim_blocks=True)
    (out / MODEL_CARD).write_text(
        card.render(bundle=manifest, kind=kind, base=base.manifest), "utf-8"
    )
    (draft := out / f"{MANIFEST}.partial").write_text(
        manifest.model_dump_json(indent=1) + "\n", "utf-8"
    )
    draft.replace(out / MANIFEST)
    return Bundle.open(out)
