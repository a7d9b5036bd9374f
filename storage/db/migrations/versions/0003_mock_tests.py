"""Mock tests, tries at one word, unsent answers' places, fixed words and pictures' descriptions."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "mock_tests",
        sa.Column("id", sa.String(32)),
        sa.Column("person_id", sa.String(32), nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("tasks", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_mock_tests"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_mock_tests_person_id"),
        sa.Index("ix_mock_tests_person_id", "person_id"),
    )
    # Alembic would rebuild the table to add a foreign key, and other tables point to this one.
    for column, table in (("mock_test_id", "mock_tests"), ("parent_id", "attempts")):
        op.execute(
            f"ALTER TABLE attempts ADD COLUMN {column} VARCHAR(32) "
            f"CONSTRAINT fk_attempts_{column} REFERENCES {table} (id)"
        )
        op.create_index(f"ix_attempts_{column}", "attempts", [column])
    op.add_column("recordings", sa.Column("slot", sa.String))
    op.add_column("recordings", sa.Column("meant", sa.String))
    op.create_index("ix_recordings_slot", "recordings", ["slot"])

    attempts = sa.table("attempts", sa.column("id"), sa.column("task", sa.JSON))
    for name, task in op.get_bind().execute(sa.select(attempts)).all():
        task["description"] = ". ".join(task.pop("steps", ()))
        op.execute(attempts.update().where(attempts.c.id == name).values(task=task))
