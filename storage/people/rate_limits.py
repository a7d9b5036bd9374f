"""Limit how much one person may ask for in a short time, so that nobody fills a queue or a disk."""

from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from storage.db.tables import AttemptRow, ImprovementRow, RecordingRow, now
from storage.errors import TooOftenError
from storage.people.person import Person

MINUTE = timedelta(minutes=1)
MAX_ATTEMPTS = 30  # a try at one word takes three seconds
MAX_RECORDINGS, MAX_TEACHERS_RECORDINGS = 120, 1200  # a teacher uploads for a whole class
# Unfinished at once, since each takes too long for a limit by the minute. A mock test has four.
MAX_IMPROVEMENTS = 4


def check_attempts(session: Session, person_id: str) -> None:
    if _recent(session, AttemptRow, person_id) >= MAX_ATTEMPTS:
        raise TooOftenError(
            f"You can send {MAX_ATTEMPTS} attempts a minute. Your recording is saved: "
            "wait a moment, then send it again."
        )


def check_recordings(session: Session, person: Person) -> None:
    limit = MAX_TEACHERS_RECORDINGS if person.role == "teacher" else MAX_RECORDINGS
    if _recent(session, RecordingRow, person.id) >= limit:
        raise TooOftenError(f"You can save {limit} recordings a minute. Wait, then try again.")


def check_improvements(session: Session, person_id: str) -> None:
    own = select(func.count()).select_from(ImprovementRow).join(AttemptRow)
    own = own.filter_by(person_id=person_id).where(ImprovementRow.state.in_(("waiting", "running")))
    if session.execute(own).scalar_one() >= MAX_IMPROVEMENTS:
        raise TooOftenError(
            f"We are already working on {MAX_IMPROVEMENTS} of your answers. "
            "Wait for one of them, then try again."
        )


def _recent(session: Session, table: type[AttemptRow | RecordingRow], person_id: str) -> int:
    recent = table.created_at.between(now() - MINUTE, now() + MINUTE)  # a clock can be put back
    own = select(func.count()).where(table.person_id == person_id, recent)
    return session.execute(own).scalar_one()
