"""The data folder: one SQLite database, brought up to date on opening, and the recordings."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock, Timeout
from platformdirs import user_data_path
from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DatabaseError, OperationalError
from sqlalchemy.orm import Session, sessionmaker

from storage.errors import DiskError, StorageError

MIGRATIONS = Path(__file__).parent / "migrations"
FILE_NAME, RECORDINGS = "oracy.sqlite3", "recordings"
DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")


def default_home() -> Path:
    chosen = os.environ.get("ORACY_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("oracy", appauthor=False)


@contextmanager
def held(home: Path) -> Iterator[None]:
    """Two scorers on one queue would each take the other's work for a crash's leftovers."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = FileLock(home / "app.lock", blocking=False).acquire()
    except Timeout as error:
        raise StorageError(f"Oracy is already running with the data in {home}") from error
    except OSError as error:
        raise StorageError(f"Cannot open {home}: {error.strerror}") from error
    with lock:
        yield


class Database:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.recordings = home / RECORDINGS
        path = home / FILE_NAME
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": 30},
            hide_parameters=True,  # or a logged error would hold a learner's words
        )
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.recordings.mkdir(mode=0o700, exist_ok=True)
            with self.engine.begin() as connection:
                _migrate(connection)
        except (OSError, DatabaseError) as error:
            raise StorageError(f"Cannot open {path}: {getattr(error, 'orig', error)}") from error

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        try:
            with self._sessions.begin() as session:
                yield session
        except OperationalError as error:
            if getattr(error.orig, "sqlite_errorname", "").startswith(DISK_FAULTS):
                raise DiskError(error.orig) from error
            raise


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # the driver's own BEGIN would leave out reads and DDL
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # or deleted transcripts would stay in the file


def _begin(connection: Connection) -> None:
    # Takes the write lock first, so that a transaction that reads and then writes cannot deadlock.
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def check_revision(revision: str | None) -> None:
    known = {script.revision for script in ScriptDirectory(MIGRATIONS).walk_revisions()}
    if revision not in {None, *known}:
        raise StorageError("This data was saved by a newer Oracy. Upgrade Oracy to open it.")


def _migrate(connection: Connection) -> None:
    check_revision(MigrationContext.configure(connection).get_current_revision())
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")
