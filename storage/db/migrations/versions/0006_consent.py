"""Consent that ends with its class, former learners, first results, and final answers."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("people", sa.Column("agreed_in", sa.String(32)))
    op.add_column("people", sa.Column("agreed_by_id", sa.String(32)))
    op.add_column("people", sa.Column("stopped_at", sa.DateTime))
    op.add_column("attempts", sa.Column("first_result", sa.JSON))
    op.add_column("attempts", sa.Column("first_fingerprint", sa.String))
    op.add_column("recordings", sa.Column("task", sa.JSON))
    op.add_column(
        "recordings", sa.Column("final", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.create_table(
        "former_learners",
        sa.Column("person_id", sa.String(32)),
        sa.Column("class_id", sa.String(32)),
        sa.Column("teacher_id", sa.String(32)),
        sa.Column("reference", sa.String),
        sa.PrimaryKeyConstraint("person_id", "class_id", "teacher_id", name="pk_former_learners"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_former_learners_person_id"),
        sa.ForeignKeyConstraint(
            ["teacher_id"], ["people.id"], name="fk_former_learners_teacher_id"
        ),
    )
    _tie_consent_to_its_class()
    _find_first_results()


def _tie_consent_to_its_class() -> None:
    """Only the teacher's name was kept. Where they no longer teach the child, it has ended."""
    op.execute(
        """
        UPDATE people SET (agreed_in, agreed_by_id) = (
            SELECT own.class_id, teacher.id FROM members own
            JOIN members other ON other.class_id = own.class_id
            JOIN people teacher ON teacher.id = other.person_id
            WHERE own.person_id = people.id
            AND teacher.role = 'teacher' AND teacher.name = people.agreed_by
            ORDER BY own.class_id LIMIT 1
        ) WHERE child AND agreed_at IS NOT NULL
        """
    )
    op.execute(
        "UPDATE people SET agreed_at = NULL, agreed_by = NULL WHERE child AND agreed_in IS NULL"
    )


def _find_first_results() -> None:
    """A teacher's first correction kept it. A learner's own fix did not."""
    op.execute(
        """
        UPDATE attempts SET first_fingerprint = bundle_fingerprint, first_result = (
            SELECT replaced FROM edits WHERE attempt_id = attempts.id AND what = 'transcript'
            ORDER BY number LIMIT 1
        ) WHERE id IN (SELECT attempt_id FROM recordings WHERE meant IS NOT NULL)
        """
    )
