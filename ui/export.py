"""All of one person's data, as a zip file that ordinary programs open."""

import csv
import io
import json
import re
import tempfile
from collections.abc import Iterator
from itertools import count
from zipfile import ZipFile

from engine.research.table import inert
from storage.person import Person
from storage.recordings import Recording
from storage.saved_attempt import SavedAttempt
from ui import printing
from ui.services import Services

AT_ONCE = 50
CHUNK_BYTES = 1_000_000
MARK = {"value", "comment", "teacher", "at"}


def archive(services: Services, person: Person) -> Iterator[bytes]:
    """Made whole before any of it is sent, in a file that has no name and so cannot be left."""
    with tempfile.TemporaryFile(dir=services.database.home) as file:
        with ZipFile(file, "w", strict_timestamps=False) as zipped:
            _fill(zipped, services, person)
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


def _fill(zipped: ZipFile, services: Services, person: Person) -> None:
    columns = ("date", "task", "folder", *printing.COLUMNS, "mark")
    rows = csv.DictWriter(table := io.StringIO(), columns)
    rows.writeheader()
    for attempt in _every(services, person):
        folder = f"attempts/{_folder(attempt)}"
        _add(zipped, folder, attempt, person)
        for word_try in services.attempts.tries(person, attempt.id):
            _add(zipped, f"{folder}/words/{_folder(word_try)}", word_try, person)
        date = f"{attempt.created_at.astimezone():%Y-%m-%d %H:%M}"
        own = {"date": date, "task": inert(attempt.task.title), "folder": folder}
        own["mark"] = attempt.hand_in.written if attempt.hand_in and attempt.mark else None
        rows.writerow(own | (printing.row(attempt.result) if attempt.result else {}))
    zipped.writestr("attempts.csv", table.getvalue().encode("utf-8-sig"))  # as Excel needs it
    for recording in services.recordings.unsent(person):
        zipped.write(recording.path, f"unsent/{recording.id}{_suffix(recording)}")


def _every(services: Services, person: Person) -> Iterator[SavedAttempt]:
    for skip in count(0, AT_ONCE):
        if not (some := services.attempts.history(person, skip, AT_ONCE)):
            return
        yield from some


def _add(zipped: ZipFile, folder: str, attempt: SavedAttempt, person: Person) -> None:
    files = {f"answer-{r.position + 1}{_suffix(r)}": r for r in attempt.recordings}
    for name, recording in files.items():
        if recording.path.exists():
            zipped.write(recording.path, f"{folder}/{name}")
    about = {
        "name": person.name,
        "created_at": attempt.created_at.isoformat(),
        "task": attempt.task.model_dump(mode="json"),
        "mock_test": attempt.mock_test_id,
        "topic_overruled": attempt.topic_overruled,
        "mark": attempt.mark and attempt.mark.model_dump(mode="json", include=MARK),
        "recordings": {name: {"name": r.name, "meant": r.meant} for name, r in files.items()},
        "result": attempt.result and attempt.result.model_dump(mode="json"),
    }
    zipped.writestr(f"{folder}/attempt.json", json.dumps(about, ensure_ascii=False, indent=1))


def _folder(attempt: SavedAttempt) -> str:
    return f"{attempt.created_at.astimezone():%Y-%m-%d-%H%M}-{attempt.id[:8]}"


def _suffix(recording: Recording) -> str:
    """From the name of an upload, or else from what the browser recorded."""
    named = re.search(r"\.([A-Za-z0-9]{1,5})\Z", recording.name)
    found = named or re.match(r"\w+/([a-z0-9]{1,5})\b", recording.media_type)
    return f".{found[1]}" if found else ""
