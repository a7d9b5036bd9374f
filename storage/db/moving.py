"""Copy a school's rows from one database to another."""

from pathlib import Path

from sqlalchemy import Connection, Table, func, insert, inspect, select
from sqlalchemy.exc import DatabaseError
from tqdm import tqdm

from engine.errors import InputError
from storage.db import postgres, schema, tables
from storage.db.database import Database, exclusive_use
from storage.db.sqlite import FILE_NAME
from storage.errors import StorageError

ROWS_AT_ONCE = 200  # a result can be a megabyte
BEFORE_MOVE = "before-move.sqlite3"
COPIED = [table for table in tables.BaseRow.metadata.sorted_tables if table.name != "school"]


def move(home: Path, url: str) -> tuple[int, Path]:
    """Move a school from SQLite to PostgreSQL, wholly or not at all.

    Returns the number of attempts, and the path of the old file.
    """
    target, marker = postgres.engine(url), home / postgres.MARKER
    if not (home / FILE_NAME).is_file():
        raise InputError(f"There is no SQLite school in {home}.")
    try:
        with exclusive_use(home):
            with target.begin() as new:
                if not _was_moved(new, marker):
                    marker.unlink(missing_ok=True)  # of a move that was cut off before its commit
                    source = Database(home)
                    schema.migrate(new)
                    with source.engine.begin() as old:
                        copy(old, new)
                    source.engine.dispose()
                    postgres.mark(new, home)
                attempts = _count(new, tables.BaseRow.metadata.tables["attempts"])
            return attempts, (home / FILE_NAME).replace(home / BEFORE_MOVE)
    except (OSError, DatabaseError) as error:
        raise StorageError(
            f"The move did not finish, and nothing is lost: {getattr(error, 'orig', error)}"
        ) from error
    finally:
        target.dispose()


def copy(source: Connection, target: Connection) -> None:
    """Copy every row. The target's tables must be up to date and empty."""
    counts = {table: _count(source, table) for table in COPIED}
    with tqdm(desc="Copying", total=sum(counts.values()), unit="row", delay=2) as progress:
        for table in COPIED:
            # A try at a word points to its attempt, which must be there first.
            parent = table.c.get("parent_id")
            for own in [()] if parent is None else [(parent.is_(None),), (parent.is_not(None),)]:
                query = select(table).where(*own).execution_options(yield_per=ROWS_AT_ONCE)
                for rows in source.execute(query).mappings().partitions():
                    target.execute(insert(table), list(map(dict, rows)))
                    progress.update(len(rows))
            if _count(target, table) != counts[table]:
                raise StorageError(f"The table {table.name} was not copied whole.")


def _was_moved(target: Connection, marker: Path) -> bool:
    """Whether an earlier move was cut off after its commit. If not, the target must be empty."""
    if not (names := inspect(target).get_table_names()):
        return False
    if "school" in names and marker.exists():
        return bool(postgres.pair(target, marker.parent))
    raise InputError(f"There are tables in {postgres.shown(target.engine)}. Make a new one.")


def _count(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()
