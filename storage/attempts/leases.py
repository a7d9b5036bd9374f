"""What both queues share. Whoever takes a job gets a lease, and only the latest lease can save."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from storage.db.database import Database
from storage.db.tables import ImprovementRow, JobRow

MAX_TRIES = 3  # an attempt that keeps crashing the scorer must not block the others for ever
LEASE, LONGEST_JOB = timedelta(seconds=30), timedelta(minutes=30)

JobTable = type[JobRow | ImprovementRow]


@dataclass(frozen=True)
class QueueLoad:
    waiting: int
    held: int
    lapsed: int  # of those held

    @property
    def to_take(self) -> int:
        return self.waiting + self.lapsed


def clock(session: Session) -> datetime:
    """Read the database's clock, since the workers' clocks may differ."""
    return session.execute(select(func.now())).scalar_one().replace(tzinfo=None)


def has_run_out(table: JobTable, time: datetime) -> ColumnElement[bool]:
    return table.held_until.is_(None) | (table.held_until < time)


def renew(database: Database, table: JobTable, attempt_id: str, lease: str) -> None:
    own = update(table).filter_by(attempt_id=attempt_id, lease=lease)
    with database.transaction(one_row=True) as session:
        session.execute(own.values(held_until=clock(session) + LEASE))
