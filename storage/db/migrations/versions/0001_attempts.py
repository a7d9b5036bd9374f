"""People, attempts, recordings and jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "people",
        sa.Column("id", sa.String(32)),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_people"),
    )
    op.create_table(
        "attempts",
        sa.Column("id", sa.String(32)),
        sa.Column("person_id", sa.String(32), nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("task", sa.JSON, nullable=False),
        sa.Column("result", sa.JSON),
        sa.Column("bundle_name", sa.String),
        sa.Column("bundle_fingerprint", sa.String),
        sa.PrimaryKeyConstraint("id", name="pk_attempts"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_attempts_person_id"),
        sa.Index("ix_attempts_person_id", "person_id", "created_at"),
    )
    op.create_table(
        "recordings",
        sa.Column("id", sa.String(32)),
        sa.Column("person_id", sa.String(32), nullable=False),
        sa.Column("attempt_id", sa.String(32)),
        sa.Column("position", sa.Integer),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("media_type", sa.String, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_recordings"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_recordings_person_id"),
        sa.ForeignKeyConstraint(["attempt_id"], ["attempts.id"], name="fk_recordings_attempt_id"),
        sa.Index("ix_recordings_attempt_id", "attempt_id"),
    )
    op.create_table(
        "jobs",
        sa.Column("attempt_id", sa.String(32)),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("error", sa.String),
        sa.Column("queued_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("attempt_id", name="pk_jobs"),
        sa.ForeignKeyConstraint(["attempt_id"], ["attempts.id"], name="fk_jobs_attempt_id"),
        sa.Index("ix_jobs_state", "state"),
    )
