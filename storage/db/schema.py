"""Bringing a database's tables up to date."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from storage.errors import StorageError

MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))


def check_revision(revision: str | None) -> None:
    if revision not in (None, *REVISIONS):
        raise StorageError("This data was saved by a newer Oracy. Upgrade Oracy to open it.")


def revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def migrate(connection: Connection) -> None:
    check_revision(present := revision(connection))
    if present == REVISIONS[-1]:
        return
    from alembic import command  # a tenth of the time to start, and seldom needed
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
