"""The model-written answers in `train/written/`."""

from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict

FOLDER = Path(__file__).parents[1] / "written"
NAME = "model-written answers"
SCORES = {"A1": 1.25, "A2": 2.0, "B1": 3.0, "B1+": 3.5, "B2": 4.0, "B2+": 4.5, "C1": 5.0, "C2": 5.5}

Kind = Literal["honest", "template", "stalling", "nonsense", "memorised"]


class _WrittenRow(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    split: Literal["train", "dev", "test"]
    question: str
    level: str | None = None


class WrittenAnswer(_WrittenRow):
    kind: Kind
    answer: str
    interview: str | None = None


class ProcessSentence(BaseModel):
    steps: tuple[int, ...]  # the numbers of those that it tells
    text: str


class ProcessAnswer(_WrittenRow):
    sentences: tuple[ProcessSentence, ...]


R = TypeVar("R", bound=_WrittenRow)


def answers(
    split: str, file: Literal["answers", "talks", "short_answers"] = "answers"
) -> list[WrittenAnswer]:
    return _rows(file, split, WrittenAnswer)


def processes(split: str) -> list[ProcessAnswer]:
    return _rows("processes", split, ProcessAnswer)


def _rows(file: str, split: str, shape: type[R]) -> list[R]:
    lines = (FOLDER / f"{file}.jsonl").read_bytes().splitlines()
    return [row for row in map(shape.model_validate_json, lines) if row.split == split]
