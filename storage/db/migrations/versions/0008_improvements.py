"""Requests for an answer one level better."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "improvements",
        sa.Column("attempt_id", sa.String(32)),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("failure", sa.String(16)),
        sa.Column("queued_at", sa.DateTime, nullable=False),
        sa.Column("lease", sa.String(32)),
        sa.Column("held_until", sa.DateTime),
        sa.Column("percent", sa.Integer, nullable=False),
        sa.Column("step", sa.String, nullable=False),
        sa.PrimaryKeyConstraint("attempt_id", name="pk_improvements"),
        sa.ForeignKeyConstraint(["attempt_id"], ["attempts.id"], name="fk_improvements_attempt_id"),
    )
    op.create_index("ix_improvements_state", "improvements", ["state", "queued_at"])
