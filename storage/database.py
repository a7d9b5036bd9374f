"""The data folder: one SQLite database, brought up to date on opening, and the recordings."""

import os
import sqlite3
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from platformdirs import user_data_path
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError
from sqlalchemy.orm import sessionmaker

from storage.errors import StorageError

MIGRATIONS = Path(__file__).parent / "migrations"


def default_home() -> Path:
    chosen = os.environ.get("ORACY_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("oracy", appauthor=False)


class Database:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.recordings = home / "recordings"
        path = home / "oracy.sqlite3"
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)), connect_args={"timeout": 30}
        )
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)
        self.transaction = sessionmaker(self.engine, expire_on_commit=False).begin
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.recordings.mkdir(mode=0o700, exist_ok=True)
            with self.engine.begin() as connection:
                _migrate(connection)
        except (OSError, DatabaseError) as error:
            raise StorageError(f"Cannot open {path}: {getattr(error, 'orig', error)}") from error


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # the driver's own BEGIN would leave out reads and DDL
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # or deleted transcripts would stay in the file


def _begin(connection: Connection) -> None:
    # Takes the write lock first, so that a transaction that reads and then writes cannot deadlock.
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def _migrate(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if MigrationContext.configure(connection).get_current_revision() not in {None, *known}:
        raise StorageError("This data was saved by a newer Oracy. Upgrade Oracy to open it.")
    command.upgrade(config, "head")
