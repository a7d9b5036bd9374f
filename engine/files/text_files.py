"""Read the text and TOML files that people edit, with errors that name the file and the cause."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from engine.errors import OracyError

T = TypeVar("T")

Location = tuple[int | str, ...]  # the keys and list positions that lead to a value
EXTRA = "extra_forbidden"
# In place of pydantic's messages, which speak of Python's types.
CAUSES = {
    EXTRA: "Extra key, misspelt or under the wrong heading",
    "missing": "This key is missing",
    "tuple_type": "Expected a list, in square brackets",
    "list_type": "Expected a list, in square brackets",
    "dict_type": "Expected a table",
    "model_type": "Expected a table",
}


class TextFileError(OracyError):
    """A file is missing, is not UTF-8, or does not hold what it should."""


class TomlTable(BaseModel):
    """A table of a TOML file, in which an unknown key is a mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid")


def read_text(path: Path) -> str:
    """Read a file as UTF-8 only, since a guessed encoding can change letters unnoticed."""
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise TextFileError(f"Cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TextFileError(
            f"{path}, line {line}: this is not UTF-8 text. Save the file with the encoding UTF-8"
        ) from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise TextFileError(f"{path}: expected TOML in UTF-8: {error}") from error


def validated(path: Path, fields: dict[str, Any], shape: type[T]) -> T:
    """Validate the `fields` that were read from `path`."""
    try:
        return TypeAdapter(shape).validate_python(fields)
    except ValidationError as error:
        raise TextFileError(f"{path}: {describe(*first_mistake(error), fields)}") from error


def first_mistake(error: ValidationError) -> tuple[Location, str]:
    """Choose the mistake to report. An unknown key leads: a misspelling also leaves one missing."""
    first = min(error.errors(), key=lambda one: one["type"] != EXTRA)
    cause = CAUSES.get(first["type"], first["msg"].removeprefix("Value error, "))
    return tuple(step for step in first["loc"] if step != "[key]"), cause


def describe(location: Location, cause: str, fields: dict[str, Any]) -> str:
    """Write a mistake as `tasks[bread].titel: ...`. A list's item goes by id, or place from 1."""
    place = ""
    value: Any = fields
    for step in location:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list) and step < len(value) else None
            place += f"[{(isinstance(value, dict) and value.get('id')) or step + 1}]"
        else:
            value = value.get(step) if isinstance(value, dict) else None
            place += f".{step}"
    return f"{place.removeprefix('.')}: {cause}" if place else cause
