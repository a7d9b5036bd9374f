"""Speak & Improve 2025: whole tests, with an examiner's mark for each part."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from pydantic import ValidationError

from engine.attempt import Answer, Attempt, Part
from engine.errors import explain
from engine.files.text_files import read_text
from train.corpora import marked, speak_and_improve_questions
from train.corpora.errors import CorpusError, NoCorpusError, warn
from train.corpora.marked import Corpus, MarkedAttempt

NAME = "Speak & Improve"
FOLDERS = {"train": "train", "dev": "dev", "test": "eval"}
PARTS: tuple[Part, ...] = (1, 3, 4, 5)
MARKS, NOTES = "reference-materials/sla-marks", "reference-materials/annotations"
FILE_ID = re.compile(r"(?P<speaker>.+)-P(?P<part>[1-5])\d*")
BOUNDS = (0.0, 6.0)

SpeakerMarks = dict[str, tuple[float, str]]  # by speaker, each with where it is written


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
    for name in sorted(set(FOLDERS.values()) - set(present.values())):
        if any((root / MARKS).glob(f"{name}-*")):
            what = "splits with marks have no folder in data/flac, and are left out"
            warn(root, what, [name], len(FOLDERS))
    return Corpus(NAME, {split: _split(root, name) for split, name in present.items()})


def _split(root: Path, split: str) -> list[MarkedAttempt]:
    recordings = _recordings(root / "data/flac" / split)
    speakers = {speaker for own in recordings.values() for speaker in own}
    held_back = split == "eval" and not any((root / MARKS).glob("eval-*"))
    marks = {
        name: {} if held_back else _marks(root / MARKS / f"{split}-sla-{name}.tsv", speakers)
        for name in ("overall", *(f"P{part}" for part in PARTS))
    }
    used = [
        path.stem
        for part in PARTS
        for speaker, paths in recordings[part].items()
        if held_back or speaker in marks[f"P{part}"]
        for path in paths
    ]
    questions = speak_and_improve_questions.read(root / NOTES, split, used)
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
            found.append(MarkedAttempt(attempt, speaker, mark, overall))
    if not held_back:
        recorded = {f"{speaker}-P{part}" for part in PARTS for speaker in recordings[part]}
        unmarked = sorted(recorded - {one.attempt.id or "" for one in found})
        what = f"{split} attempts have no mark, and are left out"
        warn(root / MARKS, what, unmarked, len(recorded))
        kept = {one.speaker for one in found}
        what = f"{split} speakers have no overall mark"
        warn(root / MARKS, what, sorted(kept - marks["overall"].keys()), len(kept))
    return found


def _recordings(folder: Path) -> dict[int, dict[str, list[Path]]]:
    """List the recordings by part and speaker, in the order of their questions."""
    found: dict[int, dict[str, list[Path]]] = defaultdict(dict)
    for path in sorted(folder.glob("**/[!.]*.flac"), key=lambda path: path.name):
        if not (named := FILE_ID.fullmatch(path.stem)):
            raise CorpusError(f"{path}: expected a name such as SI114J-00011-P10003.flac")
        own = found[int(named["part"])].setdefault(named["speaker"], [])
        if own and own[-1].name == path.name:
            raise CorpusError(f"{path}: this recording is also in {own[-1].parent}")
        own.append(path)
    return found


def _marks(path: Path, speakers: Collection[str]) -> SpeakerMarks:
    """Read a file of marks. One of `speakers` with nothing after their name has no mark."""
    found: SpeakerMarks = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        fields = [field.strip('"') for field in line.split() if field.strip('"')]
        if not fields or (len(fields) == 1 and fields[0] in speakers):
            continue
        where = f"{path}, line {number}"
        if len(fields) != 2 or fields[0] in found:
            raise CorpusError(f"{where}: expected a new speaker, a tab and a score, found {line!r}")
        try:
            found[fields[0]] = marked.mark(fields[1], BOUNDS), where
        except ValueError as error:
            raise CorpusError(f"{where}: {error}") from error
    return found
