"""PostgreSQL, which several machines can share, and its pairing with a data folder."""

import json
import logging
import re
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, event, insert, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from engine.errors import InputError
from storage.db.sqlite import FILE_NAME
from storage.db.tables import SchoolRow, new_id
from storage.errors import DiskError, StorageError, UnavailableError

URL_VARIABLE = "ORACY_DATABASE_URL"
MARKER = "postgresql.id"  # in the shared folder
WRITERS_LOCK = 0x6F72616379  # "oracy"
DISK_FULL = "53100"
SETTINGS = (
    "SET timezone = 'UTC'",
    # A machine that stops in the middle of a write must not keep all the others waiting.
    "SET idle_in_transaction_session_timeout = '60s'",
    "SET lock_timeout = '90s'",
)
# PostgreSQL cannot hold a NUL: it refuses one in text, and one in JSON fails every later query.
JSON_NUL = re.compile(r"(?<!\\)((?:\\\\)*)\\u0000")
IN_PLACE_OF_NUL = "\ufffd"


def engine(url: str) -> Engine:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        parsed = None  # the error would repeat the password
    if not (parsed and parsed.get_backend_name() in ("postgresql", "postgres")):
        raise InputError(f"{URL_VARIABLE} must look like postgresql://USER:PASSWORD@HOST/NAME")
    try:
        made = create_engine(
            parsed.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
            hide_parameters=True,
            pool_pre_ping=True,
            json_serializer=lambda value: JSON_NUL.sub(rf"\1{IN_PLACE_OF_NUL}", json.dumps(value)),
        )
    except ImportError as error:
        raise StorageError('PostgreSQL needs more: run `pip install ".[cluster]"`') from error
    event.listen(made, "connect", _configure)
    event.listen(made, "begin", _begin)
    event.listen(made, "before_cursor_execute", _without_nul, retval=True)
    return made


def shown(database: Engine) -> str:
    return f"the database {database.url.database} on {database.url.host or 'this computer'}"


def fault(error: DBAPIError) -> StorageError:
    if getattr(error.orig, "sqlstate", None) == DISK_FULL:
        return DiskError("the database's is full")
    _warn(str(error.orig), int(time.monotonic() // 60))
    return UnavailableError()


@lru_cache(maxsize=8)
def _warn(why: str, _minute: int) -> None:
    """Log the fault only once a minute, though every open page meets it."""
    logging.getLogger("oracy").warning("The database did not answer: %s", why)


def pair(connection: Connection, home: Path) -> str:
    """Check that the database and the folder belong together. Returns the school's id.

    With the wrong folder, recordings would be saved where no other machine finds them.
    """
    name, marker = connection.scalar(select(SchoolRow.id)), home / MARKER
    if name is None:
        if (home / FILE_NAME).exists() or marker.exists():
            raise StorageError(
                f"{home} has a school, but {shown(connection.engine)} is empty. "
                + ("Run `oracy move` first." if (home / FILE_NAME).exists() else "Check the URL.")
            )
        return mark(connection, home)
    if not (marker.exists() and marker.read_text("ascii", "replace").strip() == name):
        raise StorageError(
            f"{home} is not the folder of the school in {shown(connection.engine)}. "
            "Set ORACY_HOME to the shared folder, and check that it is mounted."
        )
    return name


def mark(connection: Connection, home: Path) -> str:
    connection.execute(insert(SchoolRow).values(id=(name := new_id())))
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / MARKER).write_text(f"{name}\n", "ascii")
    return name


def check_not_moved(home: Path) -> None:
    if (home / MARKER).exists():
        raise StorageError(
            f"The school in {home} keeps its data in PostgreSQL. Set {URL_VARIABLE}."
        )


def _configure(connection: Any, _: object) -> None:
    for setting in SETTINGS:
        connection.execute(setting)
    connection.commit()


def _begin(connection: Connection) -> None:
    access = connection.get_execution_options().get("access", "write")
    if access == "read":
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    elif access == "write":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({WRITERS_LOCK})")


def _without_nul(
    _: object, __: object, statement: str, values: Any, *___: object
) -> tuple[str, Any]:
    def mended(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: mended(one) for name, one in value.items()}
        return value.replace("\0", IN_PLACE_OF_NUL) if isinstance(value, str) else value

    return statement, mended(values) if isinstance(values, dict) else list(map(mended, values))
