"""Writes a bundle: one new head, and the others as they are in an existing bundle."""

import shutil
import tempfile
from pathlib import Path

from jinja2 import Template
from torch import nn

from engine import weights
from engine.bundle import MANIFEST, MODEL_CARD, Bundle, BundleError, Head

CARD = Path(__file__).parent / "model_card.md.jinja"


def check_destination(out: Path) -> None:
    """Called before training, so that an hour's work has somewhere to go."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise BundleError(f"{out} is already in use: give a new or empty folder")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BundleError(f"Cannot create {out}: {error.strerror}") from error


def write_bundle(base: Bundle, kind: str, head: Head, network: nn.Module, out: Path) -> Bundle:
    """The bundle takes the name of its folder, and appears there whole or not at all."""
    out = out.resolve()
    manifest = base.manifest.model_copy(update={"name": out.name, kind: head})
    with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
        draft = Bundle(Path(scratch) / out.name, manifest)
        draft.folder.mkdir()
        for path in base.folder.glob("*.safetensors"):
            shutil.copyfile(path, draft.folder / path.name)
        weights.save(network, draft.weights(kind))
        (draft.folder / MANIFEST).write_text(manifest.model_dump_json(indent=1) + "\n", "utf-8")
        card = Template(CARD.read_text("utf-8"), trim_blocks=True)
        (draft.folder / MODEL_CARD).write_text(
            card.render(bundle=manifest, kind=kind, base=base.manifest), "utf-8"
        )
        if out.exists():
            out.rmdir()
        draft.folder.rename(out)
    return Bundle.open(out)
