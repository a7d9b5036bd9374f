"""Whose voice is the learner's, a teacher's overruling, and hand-ins with the same words."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column(
        "recordings",
        sa.Column("learner_voice", sa.String(16), nullable=False, server_default="main"),
    )
    op.add_column(
        "hand_ins", sa.Column("overruled", sa.Boolean, nullable=False, server_default=sa.false())
    )
    op.add_column("hand_ins", sa.Column("words", sa.String))
    sides = ("attempt_id", "other_id")
    op.create_table(
        "same_words",
        *(sa.Column(side, sa.String(32)) for side in sides),
        sa.PrimaryKeyConstraint(*sides, name="pk_same_words"),
        *(sa.ForeignKeyConstraint([s], ["attempts.id"], name=f"fk_same_words_{s}") for s in sides),
    )
    op.create_index("ix_same_words_other_id", "same_words", ["other_id"])
