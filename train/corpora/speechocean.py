"""speechocean762: sentences read aloud, each sound and word scored by five experts."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.phones.arpabet import Pronunciation
from train.corpora.errors import CorpusError, NoCorpusError
from train.corpora.marked import check_apart

POOR_WORD = 6  # and under: some of its phones were wrong
RIGHT_STRESS = 10
ADULT_AGE = 18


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
        scores = json.loads(found[0].read_bytes())
    except ValueError as error:
        raise CorpusError(f"{found[0]}: expected JSON: {error}") from error
    speakers = _table(folder / split / "utt2spk")
    tables = (folder / name / "utt2spk" for name in ("train", "test"))
    check_apart(folder, {t.parent.name: set(_table(t).values()) for t in tables if t.exists()})
    sentences = []
    for name, audio in _table(folder / split / "wav.scp").items():
        if not (folder / audio).is_file():
            raise CorpusError(f"{_where(folder / split / 'wav.scp', name)}: {audio} is missing")
        try:
            rated = scores[name]
            words = tuple(
                RatedWord(
                    w["text"],
                    w["accuracy"],
                    _phones(w["phones"]),
                    tuple(w["phones-accuracy"]),
                    w["stress"] < RIGHT_STRESS,
                )
                for w in rated["words"]
            )
            ratings = (rated[key] for key in ("accuracy", "fluency", "prosodic", "total"))
            accuracy, fluency, prosody, total = map(float, ratings)
            speaker = speakers[name]
        except (KeyError, TypeError, ValueError) as error:
            place = found[0] if name in scores and name in speakers else folder / split / "wav.scp"
            raise CorpusError(
                f"{_where(place, name)}: {name} needs a speaker and all its scores: {error!r}"
            ) from error
        sentences.append(
            Sentence(speaker, words, accuracy, fluency, prosody, total, folder / audio)
        )
    return sentences


def folds(sentences: Sequence[Sentence], count: int) -> list[set[str]]:
    speakers = sorted({sentence.speaker for sentence in sentences})
    return [set(speakers[number::count]) for number in range(count)]


def groups(data: Path, split: str) -> dict[str, set[str]]:
    """The speakers who are children and adults, and of the adults the women and men, if known."""
    tables = [find(data) / split / name for name in ("spk2age", "spk2gender")]
    if not all(table.exists() for table in tables):
        return {}
    ages, genders = map(_table, tables)
    adults = {speaker for speaker, age in ages.items() if float(age) >= ADULT_AGE}
    female = {speaker for speaker, gender in genders.items() if gender.lower() == "f"}
    return {
        "children": set(ages) - adults,
        "adults": adults,
        "women": adults & female,
        "men": adults - female,
    }


def _where(path: Path, name: str) -> str:
    lines = enumerate(path.read_text("utf-8").splitlines(), 1)
    return f"{path}, line {next((number for number, line in lines if name in line), 1)}"


def _phones(phones: str | list[str]) -> Pronunciation:
    return tuple(phones.split() if isinstance(phones, str) else phones)


def _table(path: Path) -> dict[str, str]:
    if not path.is_file():
        raise CorpusError(f"{path}: expected this file, found none")
    table = {}
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        fields = line.split(maxsplit=1)
        if len(fields) == 1:
            raise CorpusError(f"{path}, line {number}: expected an id and a value, found {line!r}")
        if fields:
            table[fields[0]] = fields[1].strip()
    return table
