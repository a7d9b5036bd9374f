"""NICT JLE: transcripts of speaking-test interviews, each with one grade, and some corrected."""

import gzip
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from engine.errors import explain
from train.corpora.errors import CorpusError, NoCorpusError, warn

INTERVIEWS, CORRECTIONS = "interviews.jsonl.gz", "corrections.jsonl.gz"
# Assumed, from the Standard Speaking Test's correspondence with ACTFL levels. None is a native.
SCORES = {1: 1.0, 2: 1.0, 3: 1.5, 4: 2.0, 5: 2.5, 6: 3.0, 7: 3.25, 8: 3.5, 9: 4.25, None: 5.5}


@dataclass(frozen=True)
class InterviewTurn:
    kind: str  # of its section: conversation, task or followup
    question: str
    answer: str
    verbatim: str = ""  # with its fillers, repeats and repairs


@dataclass(frozen=True)
class Interview:
    speaker: str
    score: float
    native: bool
    sections: tuple[str, ...]  # the answers only: the questions give the grade away
    turns: tuple[InterviewTurn, ...] = ()


@dataclass(frozen=True)
class Utterance:
    speaker: str
    said: str
    corrected: str  # by the corpus's annotators


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    split: Literal["train", "dev", "test"]


class _TurnRow(BaseModel):
    question: str | None = None
    answer: str
    verbatim: str = ""


class _SectionRow(BaseModel):
    kind: str = ""
    turns: list[_TurnRow]


class _InterviewRow(_Row):
    native: bool
    sst_level: Annotated[int, Field(ge=1, le=9)] | None
    sections: list[_SectionRow]

    @model_validator(mode="after")
    def _has_a_level(self) -> Self:
        if self.sst_level is None and not self.native:  # or they would get a native's score
            raise ValueError("a learner needs an sst_level")
        return self


class _CorrectionRow(_Row):
    said: str
    corrected: str


R = TypeVar("R", bound=_Row)


def read(data: Path, split: str) -> list[Interview]:
    path = find(data, INTERVIEWS)
    rows = _rows(path, split, _InterviewRow)
    # An empty question is the corpus's own: the learner spoke first.
    lacking = [
        row.id for row in rows if any(t.question is None for s in row.sections for t in s.turns)
    ]
    what = f"{split} interviews have turns with no `question`, which relevance leaves out"
    warn(path, what, lacking, len(rows))
    return [
        Interview(
            row.id,
            SCORES[row.sst_level],
            row.native,
            tuple(" ".join(t.answer for t in s.turns) for s in row.sections),
            tuple(
                InterviewTurn(s.kind, t.question or "", t.answer, t.verbatim)
                for s in row.sections
                for t in s.turns
            ),
        )
        for row in rows
    ]


def corrections(data: Path, split: str) -> list[Utterance]:
    rows = _rows(find(data, CORRECTIONS), split, _CorrectionRow)
    return [Utterance(row.id, row.said, row.corrected) for row in rows]


def find(data: Path, file: str) -> Path:
    found = [*data.glob(file), *sorted(data.glob(f"*/{file}"))]
    if not found:
        raise NoCorpusError(f"{data}: expected NICT JLE ({file}) here or one level in")
    # Other corpora have a file of corrections too.
    return next((path for path in found if path.with_name(INTERVIEWS).exists()), found[0])


def _rows(path: Path, split: str, shape: type[R]) -> list[R]:
    try:
        lines = gzip.decompress(path.read_bytes()).splitlines()
    except (OSError, EOFError, zlib.error) as error:
        raise CorpusError(f"{path}: expected a whole gzip file: {error}") from error
    homes: dict[str, str] = {}
    rows = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            row = shape.model_validate_json(line.decode("utf-8-sig"))
        except ValueError as error:
            why = explain(error) if isinstance(error, ValidationError) else "it is not UTF-8"
            raise CorpusError(f"{path}, line {number}: not a JLE record: {why}") from error
        if (home := homes.setdefault(row.id, row.split)) != row.split:
            raise CorpusError(f"{path}, line {number}: {row.id} is also in {home}")
        if home == split:
            rows.append(row)
    if not homes:
        raise CorpusError(f"{path}: expected JLE records, found none")
    return rows
