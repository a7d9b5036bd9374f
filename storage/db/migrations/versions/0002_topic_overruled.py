"""When somebody said that an attempt does answer its question."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("attempts", sa.Column("topic_overruled_at", sa.DateTime))
