"""Attempts: a task, the recordings sent for it and, once it is scored, the result."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Select, delete, func, select
from sqlalchemy.orm import Session

from engine.attempt import READ_ALOUD, Attempt
from engine.result import AnswerResult, Assessment
from engine.task import Task
from storage import recordings
from storage.database import Database
from storage.errors import NotFoundError, StorageError
from storage.person import Person
from storage.recordings import Recording
from storage.tables import AttemptRow, JobRow, JobState, MockTestRow, RecordingRow, now

TASK_ID = AttemptRow.task["id"].as_string()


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
    mock_test_id: str | None = None
    parent_id: str | None = None

    @property
    def for_scoring(self) -> Attempt:
        answers = [self.task.answer(r.position, r.path, r.meant) for r in self.recordings]
        return self.task.attempt(self.id, answers)

    @property
    def finished(self) -> bool:
        return self.state in ("done", "failed")

    @property
    def can_be_fixed(self) -> bool:
        """A test stands as it was heard, and a reading has its text."""
        return self.task.part != READ_ALOUD and self.mock_test_id is None

    @property
    def judged(self) -> dict[int, AnswerResult]:
        """By position, the answers whose labels say something of the learner."""
        each = zip(self.recordings, self.result.answers if self.result else (), strict=False)
        return {r.position: answer for r, answer in each if answer.fluency and not answer.message}

    @property
    def readings(self) -> dict[int, AnswerResult]:
        return self.judged if self.task.part == READ_ALOUD else {}

    @property
    def has_level(self) -> bool:
        """One that counts."""
        return bool(self.result and self.result.score and not self.off_topic)

    @property
    def off_topic(self) -> bool:
        """It may not answer its question, and nobody has said that it does."""
        return bool(self.result and self.result.on_topic is False and not self.topic_overruled)


class Attempts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def submit(
        self,
        person: Person,
        task: Task,
        recording_ids: Sequence[str | None],
        *,
        mock_test_id: str | None = None,
        parent_id: str | None = None,
    ) -> str:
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
            if parent_id:
                _owned(session, person, parent_id)
            if mock_test_id:
                owned_test(session, person, mock_test_id)
            slots = {row.slot for row in rows.values()}
            for place, row in rows.items():
                row.position, row.slot = place, None
            attempt = AttemptRow(
                person_id=person.id,
                task=task.model_dump(mode="json"),
                recordings=list(rows.values()),
                job=JobRow(),
                mock_test_id=mock_test_id,
                parent_id=parent_id,
            )
            session.add(attempt)
            session.flush()
            retakes = (RecordingRow.person_id == person.id) & RecordingRow.slot.in_(slots)
            recordings.erase(session, self._database, retakes)
            return attempt.id

    def get(self, person: Person, attempt_id: str) -> SavedAttempt:
        with self._database.transaction() as session:
            return describe(_owned(session, person, attempt_id), self._database)

    def history(self, person: Person, skip: int, count: int) -> list[SavedAttempt]:
        """Newest first, and without tries at one word."""
        return self._described(_newest(person).offset(skip).limit(count))

    def before(self, person: Person, attempt: SavedAttempt, count: int) -> list[SavedAttempt]:
        """Earlier attempts at the same task, newest first."""
        earlier = AttemptRow.created_at < attempt.created_at.replace(tzinfo=None)
        query = _newest(person).where(earlier, attempt.task.id == TASK_ID).limit(count)
        return [a for a in self._described(query) if a.task.prompts == attempt.task.prompts]

    def tries(self, person: Person, attempt_id: str) -> list[SavedAttempt]:
        """At single words of that attempt, oldest first."""
        return self._described(_newest(person, attempt_id))[::-1]

    def tried(self, person: Person) -> dict[str, datetime]:
        """When each task was last attempted, by its id."""
        query = select(TASK_ID, func.max(AttemptRow.created_at)).group_by(TASK_ID)
        with self._database.transaction() as session:
            rows = session.execute(query.where(AttemptRow.person_id == person.id))
            return dict(rows.all())

    def fix(self, person: Person, attempt_id: str, number: int, meant: str | None) -> None:
        """Scores it again with that answer's transcript as `meant`, or as heard if None."""
        with self._database.transaction() as session:
            row = _owned(session, person, attempt_id)
            if not describe(row, self._database).can_be_fixed:
                raise StorageError("Words can be fixed only in a practice answer to a question.")
            if not 0 <= number < len(row.recordings):
                raise NotFoundError("There is no such answer.")
            row.recordings[number].meant, row.result = meant, None
            _queue_again(row.job)

    def delete(self, person: Person, attempt_id: str) -> None:
        with self._database.transaction() as session:
            _owned(session, person, attempt_id)
            erase(session, self._database, AttemptRow.id == attempt_id)

    def overrule_topic(self, person: Person, attempt_id: str) -> None:
        with self._database.transaction() as session:
            row = _owned(session, person, attempt_id)
            row.topic_overruled_at = row.topic_overruled_at or now()

    def retry(self, person: Person, attempt_id: str) -> None:
        with self._database.transaction() as session:
            job = _owned(session, person, attempt_id).job
            if job.state == "failed":
                _queue_again(job)

    def _described(self, query: Select[AttemptRow]) -> list[SavedAttempt]:
        with self._database.transaction() as session:
            return [describe(row, self._database) for row in session.scalars(query)]


def erase(session: Session, database: Database, which: ColumnElement[bool]) -> None:
    """With their tries, jobs and recordings."""
    chosen = select(AttemptRow.id).where(which)
    for names in (select(AttemptRow.id).where(AttemptRow.parent_id.in_(chosen)), chosen):
        recordings.erase(session, database, RecordingRow.attempt_id.in_(names))
        session.execute(delete(JobRow).where(JobRow.attempt_id.in_(names)))
        session.execute(delete(AttemptRow).where(AttemptRow.id.in_(names)))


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
        row.mock_test_id,
        row.parent_id,
    )


def owned_test(session: Session, person: Person, test_id: str) -> MockTestRow:
    row = session.get(MockTestRow, test_id)
    if row is None or row.person_id != person.id:
        raise NotFoundError("There is no such test.")
    return row


def _newest(person: Person, parent_id: str | None = None) -> Select[AttemptRow]:
    own = select(AttemptRow).filter_by(person_id=person.id, parent_id=parent_id)
    return own.order_by(AttemptRow.created_at.desc())


def _queue_again(job: JobRow) -> None:
    job.state, job.tries, job.queued_at = "waiting", 0, now()


def _owned(session: Session, person: Person, attempt_id: str) -> AttemptRow:
    row = session.get(AttemptRow, attempt_id)
    if row is None or row.person_id != person.id:
        raise NotFoundError("There is no such attempt.")
    return row
