"""Pretrained models: downloaded once, converted once, and then used with no network."""

import gc
import hashlib
import logging
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from huggingface_hub import snapshot_download
from platformdirs import user_cache_path

from engine.errors import OracyError

log = logging.getLogger("oracy")

MODEL_FILES = ("*.json", "*.txt", "model*.safetensors")
CHAT_FILES = (*MODEL_FILES, "*.jinja")


class BackboneError(OracyError):
    """A pretrained model is not on this computer and could not be fetched."""


def cache_folder() -> Path:
    return user_cache_path("oracy", appauthor=False)


def download(name: str, files: tuple[str, ...] = MODEL_FILES) -> Path:
    """The folder of a model given by its hub name, or by a folder of one's own."""
    if Path(name).is_absolute():
        if not any(Path(name).glob("*")):
            raise BackboneError(f"{name} is not a folder with a model in it")
        return Path(name)

    def fetch(folder: Path) -> None:
        try:
            snapshot_download(name, allow_patterns=list(files), local_dir=folder)
        except Exception as error:  # the hub's client raises its HTTP library's errors too
            raise BackboneError(
                f"Could not download {name} from huggingface.co. The first start needs the "
                f"internet and 3 GB of disk; check both and start again. ({error})"
            ) from error
        # Offline, the client returns a half-filled folder without complaint.
        if not any(path.suffix in (".safetensors", ".onnx", ".bin") for path in folder.rglob("*")):
            raise BackboneError(f"The download of {name} is not complete. Connect and try again.")

    kind = "source-" + hashlib.sha256(repr(files).encode()).hexdigest()[:8]
    return _once(name, kind, f"Downloading {name}", fetch)


def converted(name: str, kind: str, convert: Callable[[Path, Path], None]) -> Path:
    """The folder that `convert(source, folder)` fills. Change `kind` when its output changes."""
    return _once(name, kind, f"Preparing {name} ({kind})", lambda out: convert(download(name), out))


def is_here(name: str) -> bool:
    sources = _folder(name).glob("source-*/")
    return Path(name).is_dir() if Path(name).is_absolute() else any(not s.suffix for s in sources)


def unfinished_bytes() -> int:
    """The size so far of the download or conversion that is under way."""
    try:
        return sum(
            path.stat().st_size for path in cache_folder().glob("backbones/*/*.partial/**/*")
        )
    except OSError:  # it finished while we looked
        return 0


def _folder(name: str) -> Path:
    return cache_folder() / "backbones" / re.sub(r"[^\w.-]+", "--", name)


def _once(name: str, kind: str, doing: str, fill: Callable[[Path], None]) -> Path:
    """A folder takes its name only when it is whole, so an interrupted start is simply redone."""
    folder = _folder(name) / kind
    if folder.is_dir():
        return folder
    partial = folder.with_name(f"{kind}.partial")
    partial.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{kind}.lock")):
        if not folder.is_dir():
            log.info("%s; this happens only once", doing)
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
            gc.collect()  # the model that was converted
    return folder
