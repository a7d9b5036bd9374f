"""ELLIPSE: school-age learners' essays. It is non-commercial, so nothing is fitted to it."""

import gzip
import zlib
from pathlib import Path

from pydantic import BaseModel

from train.corpora.errors import CorpusError, NoCorpusError

ESSAYS = "essays.jsonl.gz"


class Essay(BaseModel):
    prompt: str  # its title only
    text: str
    overall: float | None = None  # these four are the raters' marks, from 1 to 5
    grammar: float | None = None
    vocabulary: float | None = None
    cohesion: float | None = None


def read(data: Path) -> list[Essay]:
    if not (found := sorted(data.glob(f"*/{ESSAYS}"))):
        raise NoCorpusError(f"{data}: expected ELLIPSE ({ESSAYS}) one level in")
    try:
        lines = gzip.decompress(found[0].read_bytes()).splitlines()
        return [Essay.model_validate_json(line) for line in lines if line.strip()]
    except (OSError, EOFError, zlib.error, ValueError) as error:
        raise CorpusError(f"{found[0]}: expected gzipped JSON lines of essays: {error}") from error
