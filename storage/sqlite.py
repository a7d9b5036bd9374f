"""The embedded database: one file, and nothing to start."""

import sqlite3
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from storage.errors import DiskError, StorageError, UnavailableError

FILE_NAME = "oracy.sqlite3"
JOURNAL = f"{FILE_NAME}-journal"
DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")


def engine(home: Path) -> Engine:
    made = create_engine(
        URL.create("sqlite", database=str(home / FILE_NAME)),
        connect_args={"timeout": 30},
        hide_parameters=True,  # or a logged error would hold a learner's words
    )
    event.listen(made, "connect", _configure)
    event.listen(made, "begin", _begin)
    return made


def fault(error: DBAPIError) -> StorageError | None:
    name = getattr(error.orig, "sqlite_errorname", "")
    if name.startswith(DISK_FAULTS):
        return DiskError(error.orig)
    return UnavailableError() if name.startswith("SQLITE_BUSY") else None


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # the driver's own BEGIN would leave out reads and DDL
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # or deleted transcripts would stay in the file


def _begin(connection: Connection) -> None:
    # A writer takes its lock first, so that one that reads and then writes cannot deadlock.
    reads = connection.get_execution_options().get("access") == "read"
    connection.exec_driver_sql("BEGIN" if reads else "BEGIN IMMEDIATE")
