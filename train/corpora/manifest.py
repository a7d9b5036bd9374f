"""Read any corpus from a `batch` manifest with `speaker` and `score` columns."""

from pathlib import Path

from engine.attempt import READ_ALOUD, Attempt
from engine.files.manifest import ManifestRow, with_rows
from train import corpora
from train.corpora import marked
from train.corpora.errors import CorpusError, NoCorpusError, warn
from train.corpora.marked import SPLITS, Corpus, MarkedAttempt

NAME = "manifest.csv"
TOP_BYTES = 10_000
SPELLINGS = {"eval": "test", "valid": "dev", "validation": "dev", "val": "dev"}


def find(data: Path) -> Path:
    if data.is_file():
        return data
    tables = sorted(path for path in data.iterdir() if path.suffix.lower() == ".csv")
    named = [path for path in tables if path.name.lower() == NAME] or list(
        filter(_has_marks, tables)
    )
    if len(named) > 1:
        names = " and ".join(path.name for path in named)
        raise CorpusError(f"{data}: {names} have marks: give --data one of these files")
    if not named:
        raise NoCorpusError(
            f"{data}: expected {NAME}, or one CSV file with `speaker` and `score` columns"
        )
    return named[0]


def read(data: Path) -> Corpus:
    path = find(data)
    attempts = with_rows(path, corpora.library)
    found = [_marked(path, attempt, rows) for attempt, rows in attempts]
    if all(split is None for _, split, _ in found):
        speakers = marked.split_speakers({one.speaker for one, _, _ in found})
        found = [(one, speakers[one.speaker], line) for one, _, line in found]
    splits: dict[str, list[MarkedAttempt]] = {name: [] for name in SPLITS}
    homes: dict[object, str] = {}
    for one, split, line in found:
        if split not in SPLITS:
            raise CorpusError(f"{path}, line {line}: expected a split of {', '.join(SPLITS)}")
        for own in (one.speaker, *(answer.audio for answer in one.attempt.answers)):
            if homes.setdefault(own, split) != split:
                raise CorpusError(f"{path}, line {line}: {own} is in both {homes[own]} and {split}")
        splits[split].append(one)
    every = sorted(
        (line, bool(answer.question))
        for attempt, rows in attempts
        for (line, _), answer in zip(rows, attempt.answers, strict=True)
    )
    blank = [f"line {line}" for line, has_question in every if not has_question]
    warn(path, "recordings get a blank question, as their row has none", blank, len(every))
    return Corpus(path.name, splits)


def _has_marks(path: Path) -> bool:
    """Whether a CSV file has a manifest's columns. Any other one may lie beside a corpus."""
    with path.open("rb") as file:
        top = file.read(TOP_BYTES).lower().replace(b"\0", b"")  # UTF-16 has a zero to a letter
    return all(name in top for name in (b"audio", b"speaker", b"score"))


def _marked(
    path: Path, attempt: Attempt, rows: list[tuple[int, ManifestRow]]
) -> tuple[MarkedAttempt, str | None, int]:
    """Return the attempt, its split and its first line. Any of its rows may hold the columns."""
    own: dict[str, str | float] = {}
    try:
        for (line, row), answer in zip(rows, attempt.answers, strict=True):  # noqa: B007 - named below
            if answer.audio is None or not answer.audio.is_file():
                raise ValueError(
                    f"expected a recording, found {row.get('audio', 'none')}, which is no file"
                )
            for name in row.keys() & {"speaker", "score", "split"}:
                value = marked.mark(row[name]) if name == "score" else row[name].casefold()
                if own.setdefault(name, value) != value:
                    raise ValueError(
                        f"the rows of {attempt.id!r} are one attempt, but differ in `{name}`"
                    )
        if missing := [name for name in ("speaker", "score") if name not in own]:
            raise ValueError(f"expected a `{missing[0]}`")
        if attempt.part == READ_ALOUD:
            raise ValueError("a reading has no level to learn")
    except ValueError as error:
        raise CorpusError(f"{path}, line {line}: {error}") from error
    split = str(own["split"]) if "split" in own else None
    return (
        MarkedAttempt(attempt, str(own["speaker"]), float(own["score"])),
        SPELLINGS.get(split or "", split),
        rows[0][0],
    )
