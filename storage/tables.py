"""The database's tables. Any change here needs a migration in `storage/migrations/versions`."""

from datetime import UTC, datetime
from typing import Any, Literal
from uuid import uuid4

from sqlalchemy import JSON, ForeignKey, Index, MetaData, String
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

JobState = Literal["waiting", "running", "done", "failed"]


def now() -> datetime:
    """In UTC, with no zone attached: SQLite would drop it."""
    return datetime.now(UTC).replace(tzinfo=None)


def new_id() -> str:
    return uuid4().hex


class Table(DeclarativeBase):
    # SQLite can alter only a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )


class PersonRow(Table):
    __tablename__ = "people"

    id: Mapped[str] = mapped_column(String(32), primary_key=True, default=new_id)
    name: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class MockTestRow(Table):
    __tablename__ = "mock_tests"

    id: Mapped[str] = mapped_column(String(32), primary_key=True, default=new_id)
    person_id: Mapped[str] = mapped_column(ForeignKey("people.id"), index=True)
    created_at: Mapped[datetime] = mapped_column(default=now)
    tasks: Mapped[list[dict[str, Any]]] = mapped_column(JSON)  # copies, one for each part

    attempts: Mapped[list["AttemptRow"]] = relationship(
        order_by="AttemptRow.created_at", lazy="selectin", viewonly=True
    )


class AttemptRow(Table):
    __tablename__ = "attempts"
    __table_args__ = (Index(None, "person_id", "created_at"),)

    id: Mapped[str] = mapped_column(String(32), primary_key=True, default=new_id)
    person_id: Mapped[str] = mapped_column(ForeignKey("people.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    task: Mapped[dict[str, Any]] = mapped_column(JSON)  # a copy: the task bank can be edited
    result: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    bundle_name: Mapped[str | None]
    bundle_fingerprint: Mapped[str | None]
    topic_overruled_at: Mapped[datetime | None]  # the result keeps what the model said
    mock_test_id: Mapped[str | None] = mapped_column(ForeignKey("mock_tests.id"), index=True)
    # Set on a try at one word of another attempt.
    parent_id: Mapped[str | None] = mapped_column(ForeignKey("attempts.id"), index=True)

    recordings: Mapped[list["RecordingRow"]] = relationship(
        order_by="RecordingRow.position", lazy="selectin"
    )
    job: Mapped["JobRow"] = relationship(lazy="joined")


class RecordingRow(Table):
    """Its bytes are in `recordings/<id>`. It has no attempt until it is sent."""

    __tablename__ = "recordings"

    id: Mapped[str] = mapped_column(String(32), primary_key=True, default=new_id)
    person_id: Mapped[str] = mapped_column(ForeignKey("people.id"))
    attempt_id: Mapped[str | None] = mapped_column(ForeignKey("attempts.id"), index=True)
    position: Mapped[int | None]  # which of the task's prompts it answers, from 0
    slot: Mapped[str | None] = mapped_column(index=True)  # the page that it waits on until then
    meant: Mapped[str | None]  # its transcript, if the learner has fixed a word
    name: Mapped[str]
    media_type: Mapped[str]
    size: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime] = mapped_column(default=now)


class JobRow(Table):
    __tablename__ = "jobs"

    attempt_id: Mapped[str] = mapped_column(ForeignKey("attempts.id"), primary_key=True)
    state: Mapped[JobState] = mapped_column(String(16), default="waiting", index=True)
    tries: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]
    queued_at: Mapped[datetime] = mapped_column(default=now)
