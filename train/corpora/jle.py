"""NICT JLE: transcripts of speaking-test interviews, each with one grade, and some corrected."""

import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from train.corpora.errors import CorpusError, NoCorpusError

T = TypeVar("T")

INTERVIEWS, CORRECTIONS = "interviews.jsonl.gz", "corrections.jsonl.gz"
# Assumed, from the Standard Speaking Test's correspondence with ACTFL levels. None is a native.
SCORES = {1: 1.0, 2: 1.0, 3: 1.5, 4: 2.0, 5: 2.5, 6: 3.0, 7: 3.25, 8: 3.5, 9: 4.25, None: 5.5}


@dataclass(frozen=True)
class Turn:
    kind: str  # of its section: conversation, task or followup
    question: str
    answer: str


@dataclass(frozen=True)
class Interview:
    speaker: str
    score: float
    native: bool
    sections: tuple[str, ...]  # the answers only: the questions give the grade away
    turns: tuple[Turn, ...] = ()


@dataclass(frozen=True)
class Utterance:
    speaker: str
    said: str
    corrected: str  # by the corpus's annotators


def read(data: Path, split: str) -> list[Interview]:
    def interview(row: dict[str, Any]) -> Interview:
        sections = (" ".join(t["answer"] for t in s["turns"]) for s in row["sections"])
        turns = (
            Turn(s.get("kind", ""), t.get("question", ""), t["answer"])
            for s in row["sections"]
            for t in s["turns"]
        )
        score = SCORES[row["sst_level"]]
        return Interview(row["id"], score, row["native"], tuple(sections), tuple(turns))

    return _rows(data, INTERVIEWS, split, interview)


def corrections(data: Path, split: str) -> list[Utterance]:
    return _rows(
        data, CORRECTIONS, split, lambda row: Utterance(row["id"], row["said"], row["corrected"])
    )


def find(data: Path, file: str) -> Path:
    found = [*data.glob(file), *sorted(data.glob(f"*/{file}"))]
    if not found:
        raise NoCorpusError(f"{data}: expected NICT JLE ({file}) here or one level in")
    return found[0]


def _rows(data: Path, file: str, split: str, parse: Callable[[dict[str, Any]], T]) -> list[T]:
    path = find(data, file)
    homes: dict[str, str] = {}
    try:
        lines = gzip.decompress(path.read_bytes()).splitlines()
    except (OSError, EOFError) as error:
        raise CorpusError(f"{path}: expected a whole gzip file: {error}") from error
    rows = []
    for number, line in enumerate(lines, 1):
        try:
            if not line.strip():
                continue
            row = json.loads(line)
            if (home := homes.setdefault(row["id"], row["split"])) != row["split"]:
                raise CorpusError(f"{path}, line {number}: {row['id']} is also in {home}")
            if home == split:
                rows.append(parse(row))
        except (ValueError, KeyError, TypeError) as error:
            raise CorpusError(f"{path}, line {number}: not a JLE record: {error!r}") from error
    return rows
