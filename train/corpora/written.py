"""The model-written answers in `train/written/`."""

import re
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict

from train.corpora.jle import Utterance

FOLDER = Path(__file__).parents[1] / "written"
NAME = "model-written answers"
SCORES = {"A1": 1.25, "A2": 2.0, "B1": 3.0, "B1+": 3.5, "B2": 4.0, "B2+": 4.5, "C1": 5.0, "C2": 5.5}
MARK = re.compile(r"\{([^|}]*)\|([^}]*)\}")
DEV_EVERY = 16  # lines of the marked mistakes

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


class PlainerAnswer(_WrittenRow):
    answer: str
    plainer: str  # the same, in easier words


class ProcessSentence(BaseModel):
    steps: tuple[int, ...]  # the numbers of those that it tells
    text: str


class ProcessAnswer(_WrittenRow):
    sentences: tuple[ProcessSentence, ...]


class TextbookCase(BaseModel):
    split: Literal["dev", "test"]
    said: str
    right: tuple[str, ...] = ()  # its right forms; none if it is right as it is


R = TypeVar("R", bound=_WrittenRow)


def answers(
    split: str, file: Literal["answers", "talks", "short_answers"] = "answers"
) -> list[WrittenAnswer]:
    return _rows(file, split, WrittenAnswer)


def processes(split: str) -> list[ProcessAnswer]:
    return _rows("processes", split, ProcessAnswer)


def plainer(split: str) -> list[PlainerAnswer]:
    return _rows("plainer", split, PlainerAnswer)


def mistakes(split: str) -> list[Utterance]:
    """Read learners' sentences, in which a mistake is marked as `{said|right}`."""

    def side(line: str, number: int) -> str:
        text = MARK.sub(lambda mark: mark[number], line)
        return re.sub(r" (?=[,.?!])", "", " ".join(text.split()))

    lines = enumerate((FOLDER / "mistakes.txt").read_text("utf-8").splitlines())
    own = [(n, line) for n, line in lines if split == ("train" if n % DEV_EVERY else "dev")]
    return [Utterance(f"line {n + 1}", side(line, 1), side(line, 2)) for n, line in own]


def textbook(split: str) -> list[TextbookCase]:
    lines = (FOLDER / "textbook.jsonl").read_bytes().splitlines()
    return [row for row in map(TextbookCase.model_validate_json, lines) if row.split == split]


def _rows(file: str, split: str, shape: type[R]) -> list[R]:
    lines = (FOLDER / f"{file}.jsonl").read_bytes().splitlines()
    return [row for row in map(shape.model_validate_json, lines) if row.split == split]
