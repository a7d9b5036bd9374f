"""Jobs that any of several workers may hold, and indexes for a large school."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("lease", sa.String(32)))
    op.add_column("jobs", sa.Column("held_until", sa.DateTime))
    op.add_column("jobs", sa.Column("notes", sa.LargeBinary))
    op.drop_index("ix_jobs_state", "jobs")
    op.create_index("ix_jobs_state", "jobs", ["state", "queued_at"])
    op.drop_index("ix_attempts_parent_id", "attempts")
    op.create_index("ix_attempts_parent_id", "attempts", ["parent_id", "person_id", "created_at"])
    op.create_index("ix_attempts_id", "attempts", ["id", "person_id", "created_at"])
    op.create_index("ix_attempts_created_at", "attempts", ["created_at"])
    op.create_index("ix_recordings_person_id", "recordings", ["person_id", "created_at"])
    op.create_table(
        "school", sa.Column("id", sa.String(32)), sa.PrimaryKeyConstraint("id", name="pk_school")
    )
