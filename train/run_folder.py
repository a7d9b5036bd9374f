"""Write a run's settings, versions, curves and checkpoints beside the bundle that it makes."""

import csv
import json
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from torch.utils.tensorboard import SummaryWriter

from engine.bundle import MANIFEST, BundleError
from engine.research.run_files import read_json
from engine.research.runs import CURVES, REPORT, RUN, SETTINGS, VERSIONS
from engine.runtime import devices
from train import distributed

PACKAGES = ("oracy", "torch", "transformers", "peft", "accelerate", "numpy")
CHECKPOINTS = "checkpoint-*.pt"


class RunFolder:
    """A run's folder. Only the first process writes to it."""

    def __init__(self, out: Path, settings: dict[str, Any]) -> None:
        self.out, self.folder, self._settings = out, out / RUN, json.loads(json.dumps(settings))
        self._writes = distributed.state().is_main_process
        self._board: SummaryWriter | None = None

    @property
    def is_finished(self) -> bool:
        return self._is_the_same and (self.folder / REPORT).exists()

    @property
    def has_bundle(self) -> bool:
        return (self.out / MANIFEST).exists()

    @contextmanager
    def open(self) -> Iterator[None]:
        """Check and create the folder before training, so that an hour's work can be saved."""
        self._check()
        distributed.state().wait_for_everyone()
        try:
            if self._writes:
                self.folder.mkdir(parents=True, exist_ok=True)
                if not self._is_the_same:
                    (self.folder / CURVES).unlink(missing_ok=True)
                self._start_curves()
                self.write(SETTINGS, self._settings)
                self.write(VERSIONS, _versions())
        except OSError as error:
            raise BundleError(f"Cannot create {self.out}: {error.strerror}") from error
        token = current.set(self)
        try:
            yield
        finally:
            current.reset(token)
            if self._board:
                self._board.close()

    def write(self, name: str, fields: dict[str, Any]) -> None:
        if self._writes:
            (draft := self.folder / f"{name}.partial").write_text(
                json.dumps(fields, indent=1), "utf-8"
            )
            draft.replace(self.folder / name)

    def plot(self, name: str, step: int, value: float) -> None:
        if self._writes:
            self._board = self._board or SummaryWriter(self.folder / "tensorboard", flush_secs=20)
            self._board.add_scalar(name, value, step)
            with (self.folder / CURVES).open("a", encoding="utf-8", newline="") as file:
                csv.writer(file).writerow((name, step, value))

    def save(self, phase: str, state: dict[str, Any]) -> None:
        if self._writes:
            torch.save(state, draft := self._checkpoint(phase).with_suffix(".partial"))
            draft.replace(self._checkpoint(phase))

    def saved(self, phase: str) -> dict[str, Any] | None:
        path = self._checkpoint(phase)
        return torch.load(path, map_location="cpu") if path.exists() else None

    def finish(self, report: dict[str, Any]) -> None:
        self.write(REPORT, report)
        for path in self.folder.glob("checkpoint-*") if self._writes else ():
            path.unlink()

    @property
    def _is_the_same(self) -> bool:
        path = self.folder / SETTINGS
        return path.is_file() and read_json(path) == self._settings

    def _check(self) -> None:
        if not self.out.exists() or (self._is_the_same and not self.is_finished):
            return
        if any(self.folder.glob(CHECKPOINTS)) and not self.has_bundle:
            raise BundleError(
                f"{self.out} holds a stopped run with other settings: resume it with those in "
                f"{self.folder / SETTINGS}, or give a new folder"
            )
        others = not self.out.is_dir() or {path.name for path in self.out.iterdir()} - {RUN}
        if others or (self.folder.exists() and not (self.folder / SETTINGS).exists()):
            raise BundleError(f"{self.out} is already in use: give a new or empty folder")

    def _start_curves(self) -> None:
        """Keep a header and whole lines. A stopped run's half line would spoil the next point."""
        path = self.folder / CURVES
        written = path.read_bytes() if path.exists() else b""
        path.write_bytes(written[: written.rfind(b"\n") + 1] or b"name,step,value\n")

    def _checkpoint(self, phase: str) -> Path:
        return self.folder / CHECKPOINTS.replace("*", re.sub(r"\W+", "-", phase.lower()))


current: ContextVar[RunFolder | None] = ContextVar("run", default=None)


def _versions() -> dict[str, Any]:
    machine = {"python": platform.python_version(), "device": devices.device_name()}
    return (
        machine
        | {"processes": distributed.state().num_processes}
        | {p: version(p) for p in PACKAGES}
    )
