"""Read the files of a run folder, refusing any that is damaged or half-written."""

import csv
import json
import math
from pathlib import Path
from typing import Any

from engine.errors import OracyError
from engine.files.text_files import read_text
from engine.research import predictions
from engine.research.predictions import Prediction

Curves = dict[str, list[tuple[int, float]]]  # by name, each value with its step


def read_predictions(path: Path) -> list[Prediction]:
    _rows(path, ("id", "speaker", "score"))
    if not (found := predictions.read(path)):
        raise OracyError(f"{path} has no rows under its header")
    for one in found:
        for name, value in one:
            if isinstance(value, float) and not math.isfinite(value):
                raise OracyError(f"{path}: the {name} of {one.id} is {value}")
    return found


def read_curves(path: Path) -> Curves:
    found: dict[str, dict[int, float]] = {}
    for line, row in _rows(path, ("name", "step", "value")).items():
        try:
            found.setdefault(row["name"], {})[int(row["step"])] = float(row["value"])
        except ValueError as error:
            raise OracyError(f"{path}, line {line}: expected a step and a value") from error
    return {name: sorted(own.items()) for name, own in found.items()}


def read_json(path: Path) -> dict[str, Any]:
    try:
        fields = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise OracyError(f"{path}, line {error.lineno}: expected JSON: {error.msg}") from error
    if not isinstance(fields, dict):
        raise OracyError(f"{path}: expected a JSON object")
    return fields


def ends_mid_line(path: Path) -> bool:
    """Whether a file lacks its last line break, so that its last number may have lost digits."""
    return not read_text(path).endswith("\n")


def _rows(path: Path, columns: tuple[str, ...]) -> dict[int, dict[str, str]]:
    """Read a CSV file's rows, by line number."""
    reader, rows = csv.reader(read_text(path).splitlines(), strict=True), {}
    try:
        if not set(columns) <= set(header := next(reader, [])):
            raise OracyError(f"{path}: expected a header with the columns {', '.join(columns)}")
        for cells in filter(None, reader):
            if len(cells) != len(header):
                raise csv.Error(f"expected {len(header)} cells, found {len(cells)}")
            rows[reader.line_num] = dict(zip(header, cells, strict=True))
    except csv.Error as error:
        raise OracyError(f"{path}, line {reader.line_num}: {error}") from error
    return rows
