"""speechocean762: sentences read aloud, each sound and word scored by five experts."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from engine.errors import explain
from engine.files.text_files import read_text
from engine.text.arpabet import Pronunciation
from train.corpora.errors import CorpusError, NoCorpusError, warn
from train.corpora.marked import check_apart

POOR_WORD = 6  # and under: some of its phones were wrong
RIGHT_STRESS = 10
ADULT_AGE = 18
AGE = re.compile(r"\d+(\.\d+)?")


@dataclass(frozen=True)
class RatedWord:
    text: str
    accuracy: float  # 0-10
    phones: Pronunciation
    phone_scores: tuple[float, ...]  # 0-2
    wrong_stress: bool = False
    said: Pronunciation | None = None  # known only where we made the speech or the error


@dataclass(frozen=True)
class Sentence:
    speaker: str
    words: tuple[RatedWord, ...]
    accuracy: float  # 0-10, as are the next three
    fluency: float
    prosody: float
    total: float
    audio: Path | None = None

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


OutOfTen = Annotated[float, Field(ge=0, le=10)]


class _WordScores(BaseModel):
    text: str
    accuracy: OutOfTen
    stress: OutOfTen
    phones: str | list[str]
    phone_scores: tuple[Annotated[float, Field(ge=0, le=2)], ...] = Field(alias="phones-accuracy")


class _SentenceScores(BaseModel):
    words: list[_WordScores] = Field(min_length=1)
    accuracy: OutOfTen
    fluency: OutOfTen
    prosodic: OutOfTen
    total: OutOfTen


def find(data: Path) -> Path:
    """The corpus's folder: `data` itself, or one just inside it."""
    for folder in (data, *sorted(data.glob("*/"))):
        if (folder / "WAVE").is_dir():
            return folder
    raise NoCorpusError(
        f"{data}: expected speechocean762 (a folder with WAVE/) here or one level in"
    )


def read(data: Path, split: str) -> list[Sentence]:
    folder = find(data)
    if not (folder / split).is_dir():
        raise NoCorpusError(f"{folder}: there is no {split} split")
    # The official download keeps the scores in resource/.
    found = [p for p in (folder / "scores.json", folder / "resource/scores.json") if p.is_file()]
    if not found:
        raise CorpusError(f"{folder}: expected scores.json, found none")
    try:
        scores = json.loads(read_text(found[0]))
    except ValueError as error:
        raise CorpusError(f"{found[0]}: expected JSON: {error}") from error
    if not isinstance(scores, dict):
        raise CorpusError(f"{found[0]}: expected an object with each sentence's id as a key")
    speakers = _table(folder / split / "utt2spk")
    tables = (folder / name / "utt2spk" for name in ("train", "test"))
    check_apart(folder, {t.parent.name: set(_table(t).values()) for t in tables if t.exists()})
    listing = folder / split / "wav.scp"
    sentences, recordings = [], _table(listing)
    for name, audio in recordings.items():
        if not (folder / audio).is_file():
            raise CorpusError(f"{_where(listing, name)}: {audio} is missing")
        for table, file in ((speakers, "utt2spk"), (scores, "scores.json")):
            if name not in table:
                raise CorpusError(f"{_where(listing, name)}: {name} is not in {file}")
        try:
            rated = _SentenceScores.model_validate(scores[name])
            words = tuple(map(_word, rated.words))
        except ValueError as error:
            why = explain(error) if isinstance(error, ValidationError) else error
            place = _where(found[0], f'"{name}"')
            raise CorpusError(f"{place}: {name} needs all its scores: {why}") from error
        ratings = (rated.accuracy, rated.fluency, rated.prosodic, rated.total)
        sentences.append(Sentence(speakers[name], words, *ratings, folder / audio))
    unlisted = [name for name in speakers if name not in recordings]
    warn(listing, "sentences of utt2spk are not here, and are left out", unlisted, len(speakers))
    return sentences


def folds(sentences: Sequence[Sentence], count: int) -> list[set[str]]:
    speakers = sorted({sentence.speaker for sentence in sentences})
    return [set(speakers[number::count]) for number in range(count)]


def groups(data: Path, split: str) -> dict[str, set[str]]:
    """Group speakers as children and adults, and the adults as women and men, where known."""
    tables = [find(data) / split / name for name in ("spk2age", "spk2gender")]
    if not all(table.exists() for table in tables):
        return {}
    ages, genders = map(_table, tables)
    speakers = set(_table(tables[0].with_name("utt2spk")).values())
    known = {one: float(ages[one]) for one in speakers if AGE.fullmatch(ages.get(one, ""))}
    adults = {speaker for speaker, age in known.items() if age >= ADULT_AGE}
    women, men = ({s for s in adults if genders.get(s, "").lower() == letter} for letter in "fm")
    what = "speakers have no age, and are in no group"
    warn(tables[0], what, sorted(speakers - known.keys()), len(speakers))
    what = "adults are not `f` or `m`, and count as neither women nor men"
    warn(tables[1], what, sorted(adults - women - men), len(adults))
    return {"children": set(known) - adults, "adults": adults, "women": women, "men": men}


def _where(path: Path, name: str) -> str:
    lines = enumerate(read_text(path).splitlines(), 1)
    return f"{path}, line {next((number for number, line in lines if name in line), 1)}"


def _word(rated: _WordScores) -> RatedWord:
    phones = tuple(rated.phones.split() if isinstance(rated.phones, str) else rated.phones)
    if len(phones) != len(rated.phone_scores):
        raise ValueError(f"{rated.text} has {len(phones)} phones, and not a score for each")
    wrong_stress = rated.stress < RIGHT_STRESS
    return RatedWord(rated.text, rated.accuracy, phones, rated.phone_scores, wrong_stress)


def _table(path: Path) -> dict[str, str]:
    if not path.is_file():
        raise CorpusError(f"{path}: expected this file, found none")
    table: dict[str, str] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        fields = line.split(maxsplit=1)
        if len(fields) == 1:
            raise CorpusError(f"{path}, line {number}: expected an id and a value, found {line!r}")
        if fields and table.setdefault(fields[0], fields[1].strip()) != fields[1].strip():
            raise CorpusError(f"{path}, line {number}: {fields[0]} already has another value")
    return table
