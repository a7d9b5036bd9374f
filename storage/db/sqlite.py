"""SQLite, the embedded database: one file, and no server to start."""

import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError

from storage.errors import DiskError, StorageError, UnavailableError

FILE_NAME = "oracy.sqlite3"
FILES = [f"{FILE_NAME}{ending}" for ending in ("", "-journal", "-wal", "-shm")]
WAIT_SECONDS = 30
RESERVE, RESERVE_BYTES = "reserve", 16_000_000  # a file that holds room for when the disk is full
DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")


def engine(home: Path) -> Engine:
    made = create_engine(
        URL.create("sqlite", database=str(home / FILE_NAME)),
        connect_args={"timeout": WAIT_SECONDS},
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


def use_log(database: Engine) -> None:
    """Turn on the write-ahead log, so that no reader, such as a backup, holds up a writer."""
    with closing(database.raw_connection()) as connection:
        connection.cursor().execute("PRAGMA journal_mode = WAL").close()


def empty_log(database: Engine) -> bool:
    """Move the log into the main file, overwriting deleted data. False if a reader needs it."""
    with closing(database.raw_connection()) as connection, closing(connection.cursor()) as cursor:
        cursor.execute("PRAGMA busy_timeout = 0")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            return cursor.fetchall()[0][0] == 0
        except sqlite3.OperationalError:  # such as a full disk: the log is safe, and stays
            return False
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {1000 * WAIT_SECONDS}")


def keep_reserve(home: Path) -> None:
    """Set aside some disk space, since another program can fill whatever Oracy leaves free."""
    path = home / RESERVE
    if not path.exists() and shutil.disk_usage(home).free > 4 * RESERVE_BYTES:
        with suppress(OSError):
            path.write_bytes(os.urandom(RESERVE_BYTES))  # which no file system can compress


def use_reserve_if_full(home: Path) -> None:
    with suppress(OSError):
        if shutil.disk_usage(home).free < RESERVE_BYTES / 4:
            (home / RESERVE).unlink()


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # the driver's own BEGIN would leave out reads and DDL
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # or deleted transcripts would stay in the file


def _begin(connection: Connection) -> None:
    # A writer takes its lock first, so that one that reads and then writes cannot deadlock.
    reads = connection.get_execution_options().get("access") == "read"
    connection.exec_driver_sql("BEGIN" if reads else "BEGIN IMMEDIATE")
