"""The scoring queue. It lives in the database, so no failure loses an attempt."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from engine.result import Assessment
from storage.attempts import describe
from storage.database import Database
from storage.hand_ins import summarise
from storage.saved_attempt import SavedAttempt
from storage.tables import AttemptRow, JobRow, JobState, now

MAX_TRIES = 3  # an attempt that keeps crashing the scorer must not block the others for ever


class Queue:
    """For the scorer, which acts for nobody in particular."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def recover(self) -> None:
        """On starting: whatever was being scored when the last run stopped goes back in line."""
        with self._database.transaction() as session:
            for job in session.scalars(select(JobRow).filter_by(state="running")):
                _put_back(session, job, "Oracy stopped while scoring this attempt")

    def take(self) -> SavedAttempt | None:
        waiting = select(JobRow).filter_by(state="waiting").order_by(JobRow.queued_at).limit(1)
        with self._database.transaction() as session:
            job = session.scalar(waiting)
            if job is None:
                return None
            job.state, job.tries = "running", job.tries + 1
            return describe(session.get_one(AttemptRow, job.attempt_id), self._database)

    def save(
        self, attempt_id: str, result: Assessment, bundle_fingerprint: str, *, final: bool
    ) -> None:
        """Scores are saved as soon as they exist. The job goes on until its feedback is."""
        with self._database.transaction() as session:
            if (row := _running(session, attempt_id)) is None:
                return
            row.result = result.model_dump(mode="json")
            row.bundle_name, row.bundle_fingerprint = result.bundle, bundle_fingerprint
            summarise(row)
            if final:
                row.job.state, row.job.error = "done", None

    def fail(self, attempt_id: str, error: str) -> None:
        with self._database.transaction() as session:
            if row := _running(session, attempt_id):
                _put_back(session, row.job, error)


def _running(session: Session, attempt_id: str) -> AttemptRow | None:
    """None if it was deleted meanwhile, or put back in line with a word fixed."""
    row = session.get(AttemptRow, attempt_id)
    return row if row and row.job.state == "running" else None


def _put_back(session: Session, job: JobRow, error: str) -> None:
    """Scores that were saved stand, even if the feedback fails every time."""
    last: JobState = "done" if session.get_one(AttemptRow, job.attempt_id).result else "failed"
    job.state = "waiting" if job.tries < MAX_TRIES else last
    job.error, job.queued_at = error, now()
