"""NICT JLE: transcripts of speaking-test interviews, each with one grade."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

from train.corpora.errors import CorpusError, NoCorpusError

FILE = "interviews.jsonl.gz"
# Assumed, from the Standard Speaking Test's correspondence with ACTFL levels. None is a native.
SCORES = {1: 1.0, 2: 1.0, 3: 1.5, 4: 2.0, 5: 2.5, 6: 3.0, 7: 3.25, 8: 3.5, 9: 4.25, None: 5.5}


@dataclass(frozen=True)
class Interview:
    speaker: str
    score: float
    native: bool
    sections: tuple[str, ...]  # the answers only: the questions give the grade away


def read(data: Path, split: str) -> list[Interview]:
    found = [*data.glob(FILE), *sorted(data.glob(f"*/{FILE}"))]
    if not found:
        raise NoCorpusError(f"{data}: expected NICT JLE ({FILE}) here or one level in")
    try:
        lines = gzip.decompress(found[0].read_bytes()).splitlines()
    except (OSError, EOFError) as error:
        raise CorpusError(f"{found[0]}: expected a whole gzip file: {error}") from error
    interviews = []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip() and (row := json.loads(line))["split"] == split:
                sections = (" ".join(t["answer"] for t in s["turns"]) for s in row["sections"])
                score = SCORES[row["sst_level"]]
                interviews.append(Interview(row["id"], score, row["native"], tuple(sections)))
        except (ValueError, KeyError, TypeError) as error:
            raise CorpusError(f"{found[0]}, line {number}: not an interview: {error!r}") from error
    return interviews
