"""Read the questions in Speak & Improve's annotation files, however each was written."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from engine.attempt import MAX_TEXT_CHARACTERS
from engine.files.text_files import read_text
from train.corpora.errors import CorpusError, warn

KINDS = ("trans-ref", "notrans-quesonly")


def read(folder: Path, split: str, recordings: Sequence[str]) -> dict[str, str]:
    """Read each recording's question. Those with none are named in a warning, with the reason."""
    paths = [folder / f"{split}-{kind}.json" for kind in KINDS]
    found: dict[str, list[str]] = defaultdict(list)
    faults: dict[str, str] = {}
    for path in [path for path in paths if path.exists()] or paths[:1]:
        for name, written in _entries(path):
            try:
                question = _question(written)
            except ValueError as error:
                faults[name] = f"their `Question` in {path.name} {error}"
            else:
                found[name].append(question)
    blank = defaultdict(list)
    for name in recordings:
        if name not in found:
            blank[faults.get(name, f"no entry in {split}-*.json names them")].append(name)
    for why, names in blank.items():
        warn(folder, f"{split} recordings get a blank question, as {why}", names, len(recordings))
    twice = [name for name in recordings if len(set(found.get(name, ()))) > 1]
    what = f"{split} recordings have entries with different questions, and get the last"
    warn(folder, what, twice, len(recordings))
    return {name: questions[-1] for name, questions in found.items()}


def _entries(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield each recording's name and `Question`. Its transcript is unused: CASA has Whisper's."""
    try:
        whole = json.loads(read_text(path), strict=False)
    except json.JSONDecodeError as error:
        raise CorpusError(f"{path}, line {error.lineno}: expected JSON: {error.msg}") from error
    if not (isinstance(whole, dict) and isinstance(entries := whole.get("files"), list)):
        raise CorpusError(f'{path}: expected an object with a list of "files"')
    nameless = []
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, dict) and isinstance(name := entry.get("File-id"), str):
            # A Windows path may have either kind of slash.
            yield PureWindowsPath(name.strip()).name.removesuffix(".flac"), entry.get("Question")
        else:
            nameless.append(f"entry {number}")
    warn(path, "entries have no `File-id`, and are passed over", nameless, len(entries))


def _question(written: Any) -> str:
    """Read an object with a `text`, the same as JSON, or plain text. Else raise `ValueError`."""
    while isinstance(written, str):
        with suppress(json.JSONDecodeError):
            written = json.loads(written, strict=False)
            continue
        if written.lstrip().startswith(("{", "[{", '"{')):
            raise ValueError("is damaged JSON")
        break
    text = written.get("text") if isinstance(written, dict) else written
    if written is None:
        raise ValueError("is null or missing")
    if not isinstance(text, str):
        raise ValueError("has no `text`")
    if not any(map(str.isalpha, question := _on_one_line(text))):
        raise ValueError("has no words")
    if len(question) > MAX_TEXT_CHARACTERS:
        raise ValueError(f"is over {MAX_TEXT_CHARACTERS:,} characters")
    return question


def _on_one_line(text: str) -> str:
    """Join a question's lines. Part 5 lists all its topics, so only the bold one is kept."""
    text = text.replace("\\r\\n", "\n").replace("\\n", "\n")
    lines = [line for line in text.splitlines() if line.strip()]
    if bold := [line for line in lines if "**" in line]:
        lines = list(dict.fromkeys([lines[0], *bold]))
    return " ".join(" ".join(lines).replace("**", "").split())
