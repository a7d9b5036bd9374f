"""Speak & Improve 2025: whole tests, with an examiner's mark for each part."""

import json
import re
from collections import defaultdict
from pathlib import Path

from pydantic import ValidationError

from engine.attempt import Answer, Attempt, Part
from engine.errors import explain
from train.corpora import marked
from train.corpora.errors import CorpusError, NoCorpusError
from train.corpora.marked import Corpus, Marked

NAME = "Speak & Improve"
FOLDERS = {"train": "train", "dev": "dev", "test": "eval"}
PARTS: tuple[Part, ...] = (1, 3, 4, 5)
MARKS, NOTES = "reference-materials/sla-marks", "reference-materials/annotations"
FILE_ID = re.compile(r"(?P<speaker>.+)-P(?P<part>[1-5])\d*")
BOUNDS = (0.0, 6.0)

Marks = dict[str, tuple[float, str]]  # by speaker, each with where it is written


def find(data: Path) -> Path:
    for folder in (data, *sorted(data.glob("*/"))):
        if (folder / "data/flac").is_dir() or (folder / MARKS).is_dir():
            return folder
    raise NoCorpusError(f"{data}: expected {NAME} (data/flac/) here or one level in")


def read(data: Path) -> Corpus:
    root = find(data)
    present = {
        split: name for split, name in FOLDERS.items() if (root / "data/flac" / name).is_dir()
    }
    return Corpus(NAME, {split: _split(root, name) for split, name in present.items()})


def _split(root: Path, split: str) -> list[Marked]:
    recordings, questions = _recordings(root / "data/flac" / split), _questions(root, split)
    held_back = split == "eval" and not any((root / MARKS).glob("eval-*"))
    marks = {
        name: {} if held_back else _marks(root / MARKS / f"{split}-sla-{name}.tsv")
        for name in ("overall", *(f"P{part}" for part in PARTS))
    }
    found = []
    for part in PARTS:
        own = marks[f"P{part}"]
        for speaker in sorted(recordings[part] if held_back else own):
            if speaker not in recordings[part]:
                raise CorpusError(f"{own[speaker][1]}: {speaker} has no recording of part {part}")
            try:
                answers = [
                    Answer(audio=p, question=questions.get(p.stem))
                    for p in recordings[part][speaker]
                ]
                attempt = Attempt(id=f"{speaker}-P{part}", part=part, answers=tuple(answers))
            except ValidationError as error:
                raise CorpusError(f"{root}: part {part} of {speaker}: {explain(error)}") from error
            mark, overall = (
                some[speaker][0] if speaker in some else None for some in (own, marks["overall"])
            )
            found.append(Marked(attempt, speaker, mark, overall))
    return found


def _recordings(folder: Path) -> dict[int, dict[str, list[Path]]]:
    """By part and speaker, in the order of their questions."""
    found: dict[int, dict[str, list[Path]]] = defaultdict(dict)
    for path in sorted(folder.glob("**/[!.]*.flac"), key=lambda path: path.name):
        if not (named := FILE_ID.fullmatch(path.stem)):
            raise CorpusError(f"{path}: expected a name such as SI114J-00011-P10003.flac")
        found[int(named["part"])].setdefault(named["speaker"], []).append(path)
    return found


def _marks(path: Path) -> Marks:
    found: Marks = {}
    for number, line in enumerate(_text(path).splitlines(), 1):
        if not (fields := line.split()):
            continue
        where = f"{path}, line {number}"
        if len(fields) != 2 or fields[0] in found:
            raise CorpusError(f"{where}: expected a new speaker, a tab and a score, found {line!r}")
        try:
            found[fields[0]] = marked.mark(fields[1], BOUNDS), where
        except ValueError as error:
            raise CorpusError(f"{where}: {error}") from error
    return found


def _questions(root: Path, split: str) -> dict[str, str]:
    """By file. The transcripts beside them are not used: CASA learns from Whisper's."""
    paths = [root / NOTES / f"{split}-{kind}.json" for kind in ("trans-ref", "notrans-quesonly")]
    found = {}
    for path in [path for path in paths if path.exists()] or paths[:1]:
        text, entry = _text(path), {}
        try:
            for entry in json.loads(text, strict=False)["files"]:
                asked = json.loads(entry["Question"], strict=False)["text"]
                found[entry["File-id"].removesuffix(".flac")] = _question(asked)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            place = (
                text.find(str(entry.get("File-id"))) if isinstance(entry, dict) and entry else -1
            )
            line = text.count("\n", 0, place) + 1 if place >= 0 else getattr(error, "lineno", 1)
            expected = 'a list of "files", each with a "File-id" and a "Question" with a "text"'
            raise CorpusError(f"{path}, line {line}: expected {expected}: {error!r}") from error
    return found


def _question(text: str) -> str:
    """Part 5 lists all its topics, with the one to answer in bold."""
    lines = [line for line in text.replace("\\n", "\n").splitlines() if line.strip()]
    if bold := [line for line in lines if "**" in line]:
        lines = list(dict.fromkeys([lines[0], *bold]))
    return " ".join(" ".join(lines).replace("**", "").split())


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise CorpusError(f"{path}: expected this file, in UTF-8: {error}") from error
