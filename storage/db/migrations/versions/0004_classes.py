"""Accounts, classes, assignments and marks; recordings that expire, or arrive only in part."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for column in (
        sa.Column("role", sa.String(16), nullable=False, server_default="learner"),
        sa.Column("username", sa.String),
        sa.Column("password_hash", sa.String),
        sa.Column("signed_in_at", sa.DateTime),
        sa.Column("child", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("agreed_at", sa.DateTime),
        sa.Column("agreed_by", sa.String),
        sa.Column("blind", sa.Boolean, nullable=False, server_default=sa.false()),
    ):
        op.add_column("people", column)
    op.create_index("ix_people_username", "people", ["username"], unique=True)
    op.add_column("recordings", sa.Column("whole_size", sa.Integer))
    op.add_column("recordings", sa.Column("expired_at", sa.DateTime))
    _accounts()
    _classes()
    _marks()


def _accounts() -> None:
    op.create_table(
        "sessions",
        sa.Column("digest", sa.String(64)),
        sa.Column("person_id", sa.String(32), nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("used_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_sessions"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_sessions_person_id"),
        sa.Index("ix_sessions_person_id", "person_id"),
    )
    op.create_table(
        "invitations",
        sa.Column("digest", sa.String(64)),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("first", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_invitations"),
    )


def _classes() -> None:
    op.create_table(
        "classes",
        sa.Column("id", sa.String(32)),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("code", sa.String),
        sa.Column("children", sa.Boolean, nullable=False),
        sa.Column("keep_days", sa.Integer),
        sa.Column("adjustment", sa.JSON),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_classes"),
        sa.Index("ix_classes_code", "code", unique=True),
    )
    op.create_table(
        "members",
        sa.Column("class_id", sa.String(32)),
        sa.Column("person_id", sa.String(32)),
        sa.Column("reference", sa.String),
        sa.PrimaryKeyConstraint("class_id", "person_id", name="pk_members"),
        sa.ForeignKeyConstraint(["class_id"], ["classes.id"], name="fk_members_class_id"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_members_person_id"),
        sa.Index("ix_members_person_id", "person_id"),
    )
    op.create_table(
        "pictures",
        sa.Column("id", sa.String(32)),
        sa.Column("person_id", sa.String(32), nullable=False),
        sa.Column("webp", sa.LargeBinary, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_pictures"),
    )
    op.create_table(
        "written_tasks",
        sa.Column("id", sa.String(32)),
        sa.Column("person_id", sa.String(32), nullable=False),
        sa.Column("task", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_written_tasks"),
        sa.ForeignKeyConstraint(["person_id"], ["people.id"], name="fk_written_tasks_person_id"),
        sa.Index("ix_written_tasks_person_id", "person_id"),
    )
    op.create_table(
        "assignments",
        sa.Column("id", sa.String(32)),
        sa.Column("class_id", sa.String(32), nullable=False),
        sa.Column("task", sa.JSON, nullable=False),
        sa.Column("due_at", sa.DateTime),
        sa.Column("max_attempts", sa.Integer),
        sa.Column("counts", sa.String(16), nullable=False),
        sa.Column("hidden", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_assignments"),
        sa.ForeignKeyConstraint(["class_id"], ["classes.id"], name="fk_assignments_class_id"),
        sa.Index("ix_assignments_class_id", "class_id"),
    )


def _marks() -> None:
    op.create_table(
        "hand_ins",
        sa.Column("attempt_id", sa.String(32)),
        sa.Column("assignment_id", sa.String(32), nullable=False),
        sa.Column("uploaded", sa.Boolean, nullable=False),
        sa.Column("summary", sa.JSON),
        sa.Column("mark", sa.JSON),
        sa.Column("labels", sa.JSON, nullable=False),
        sa.Column("shown_to", sa.JSON, nullable=False),
        sa.Column("edits", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("attempt_id", name="pk_hand_ins"),
        sa.ForeignKeyConstraint(["attempt_id"], ["attempts.id"], name="fk_hand_ins_attempt_id"),
        sa.ForeignKeyConstraint(
            ["assignment_id"], ["assignments.id"], name="fk_hand_ins_assignment_id"
        ),
        sa.Index("ix_hand_ins_assignment_id", "assignment_id"),
    )
    op.create_table(
        "edits",
        sa.Column("attempt_id", sa.String(32)),
        sa.Column("number", sa.Integer),
        sa.Column("teacher_id", sa.String(32), nullable=False),
        sa.Column("teacher_name", sa.String, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("what", sa.String(16), nullable=False),
        sa.Column("detail", sa.JSON, nullable=False),
        sa.Column("replaced", sa.JSON),
        sa.PrimaryKeyConstraint("attempt_id", "number", name="pk_edits"),
        sa.ForeignKeyConstraint(["attempt_id"], ["attempts.id"], name="fk_edits_attempt_id"),
        sa.Index("ix_edits_teacher_id", "teacher_id"),
    )
