"""The people who share a computer, each known by a name."""

import unicodedata

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage import attempts, recordings
from storage.database import Database
from storage.errors import StorageError
from storage.person import Person
from storage.tables import AttemptRow, MockTestRow, PersonRow, RecordingRow

FIRST_NAME = "Me"
MAX_NAME_CHARACTERS = 60


class People:
    def __init__(self, database: Database) -> None:
        self._database = database

    def everyone(self) -> list[Person]:
        """In the order that they came. The first is added on first use."""
        with self._database.transaction() as session:
            rows = list(session.scalars(select(PersonRow).order_by(PersonRow.created_at)))
            return [Person(row.id, row.name) for row in rows] or [_add(session, FIRST_NAME)]

    def add(self, name: str) -> Person:
        with self._database.transaction() as session:
            return _add(session, _free(session, name))

    def rename(self, person: Person, name: str) -> None:
        with self._database.transaction() as session:
            session.get_one(PersonRow, person.id).name = _free(session, name, person.id)

    def delete(self, person: Person) -> None:
        """With all that they recorded, sent or not."""
        with self._database.transaction() as session:
            attempts.erase(session, self._database, AttemptRow.person_id == person.id)
            recordings.erase(session, self._database, RecordingRow.person_id == person.id)
            session.execute(delete(MockTestRow).filter_by(person_id=person.id))
            session.execute(delete(PersonRow).filter_by(id=person.id))


def _add(session: Session, name: str) -> Person:
    session.add(row := PersonRow(name=name))
    session.flush()
    return Person(row.id, row.name)


def _free(session: Session, typed: str, own_id: str | None = None) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not (any(map(str.isalnum, name)) and len(name) <= MAX_NAME_CHARACTERS):
        raise StorageError(f"Type a name of 1 to {MAX_NAME_CHARACTERS} letters.")
    others = session.scalars(select(PersonRow.name).where(PersonRow.id != own_id))
    if name.casefold() in map(str.casefold, others):
        raise StorageError(f"Somebody here is already called {name}. Choose another name.")
    return name
