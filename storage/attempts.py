"""Attempts: a task, the recordings sent for it and, once it is scored, the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from engine.result import Assessment
from engine.task import Task
from storage import recordings
from storage.database import Database
from storage.errors import NotFoundError, StorageError
from storage.people import Person
from storage.recordings import Recording
from storage.tables import AttemptRow, JobRow, JobState, now


@dataclass(frozen=True)
class SavedAttempt:
    id: str
    created_at: datetime
    task: Task
    recordings: tuple[Recording, ...]
    state: JobState
    result: Assessment | None
    bundle_fingerprint: str | None
    topic_overruled: bool = False

    @property
    def off_topic(self) -> bool:
        """It may not answer its question, and nobody has said that it does."""
        return bool(self.result and self.result.on_topic is False and not self.topic_overruled)


class Attempts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def submit(self, person: Person, task: Task, recording_ids: Sequence[str | None]) -> str:
        """Saves and queues an attempt: one recording, or None, for each prompt. Returns its id."""
        given = {place: name for place, name in enumerate(recording_ids) if name}
        if len(recording_ids) != len(task.prompts) or len(set(given.values())) != len(given):
            raise StorageError(
                f"Expected a different recording, or none, for each of {len(task.prompts)} prompts."
            )
        if not given:
            raise StorageError("Record or upload an answer first.")
        with self._database.transaction() as session:
            rows = {place: recordings.owned(session, person, name) for place, name in given.items()}
            sent = {row.attempt_id for row in rows.values()}
            if sent != {None}:
                if len(sent) > 1:
                    raise StorageError("One of these recordings was already sent. Record it again.")
                return str(sent.pop())  # a second press of the button
            for place, row in rows.items():
                row.position = place
            attempt = AttemptRow(
                person_id=person.id,
                task=task.model_dump(mode="json"),
                recordings=list(rows.values()),
                job=JobRow(),
            )
            session.add(attempt)
            session.flush()
            return attempt.id

    def get(self, person: Person, attempt_id: str) -> SavedAttempt:
        with self._database.transaction() as session:
            return describe(_owned(session, person, attempt_id), self._database)

    def history(self, person: Person, skip: int, count: int) -> list[SavedAttempt]:
        """Newest first."""
        own = (
            select(AttemptRow).filter_by(person_id=person.id).order_by(AttemptRow.created_at.desc())
        )
        with self._database.transaction() as session:
            return [
                describe(row, self._database)
                for row in session.scalars(own.offset(skip).limit(count))
            ]

    def progress(self, person: Person, count: int) -> list[SavedAttempt]:
        """Of the latest attempts, those that a chart of levels may show. Oldest first."""
        latest = reversed(self.history(person, 0, count))
        return [a for a in latest if a.result and a.result.score and not a.off_topic]

    def overrule_topic(self, person: Person, attempt_id: str) -> None:
        with self._database.transaction() as session:
            row = _owned(session, person, attempt_id)
            row.topic_overruled_at = row.topic_overruled_at or now()

    def retry(self, person: Person, attempt_id: str) -> None:
        with self._database.transaction() as session:
            job = _owned(session, person, attempt_id).job
            if job.state == "failed":
                job.state, job.tries, job.queued_at = "waiting", 0, now()


def describe(row: AttemptRow, database: Database) -> SavedAttempt:
    return SavedAttempt(
        row.id,
        row.created_at.replace(tzinfo=UTC),
        Task.model_validate(row.task),
        tuple(recordings.describe(recording, database) for recording in row.recordings),
        row.job.state,
        Assessment.model_validate(row.result) if row.result else None,
        row.bundle_fingerprint,
        row.topic_overruled_at is not None,
    )


def _owned(session: Session, person: Person, attempt_id: str) -> AttemptRow:
    row = session.get(AttemptRow, attempt_id)
    if row is None or row.person_id != person.id:
        raise NotFoundError("There is no such attempt.")
    return row
