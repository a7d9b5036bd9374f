"""The people who share a computer by name, and the settings that each person can change."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from engine.errors import InputError
from storage.db.database import Database
from storage.db.tables import PersonRow
from storage.people import consent, permissions
from storage.people.person import Person, checked_name

FIRST_NAME = "Me"
WITHOUT_ACCOUNT = select(PersonRow).filter_by(username=None).order_by(PersonRow.created_at)


class People:
    def __init__(self, database: Database) -> None:
        self._database = database

    def everyone(self) -> list[Person]:
        """List the people who need no password, oldest first."""
        with self._database.reading() as session:
            return [Person.of(row) for row in session.scalars(WITHOUT_ACCOUNT)]

    def add_first(self) -> list[Person]:
        """Add a person called "Me" if `everyone` is empty. Returns everyone."""
        with self._database.transaction() as session:
            rows = list(session.scalars(WITHOUT_ACCOUNT))
            return [Person.of(row) for row in rows or [add(session, name=FIRST_NAME)]]

    def add(self, name: str) -> Person:
        with self._database.transaction() as session:
            return Person.of(add(session, name=_unused_name(session, name)))

    def rename(self, person: Person, name: str) -> None:
        with self._database.transaction() as session:
            if is_learner_in_class(session, person):
                raise InputError("You are in a class, so ask your teacher to change your name.")
            rename(session, session.get_one(PersonRow, person.id), name)

    def teach(self, person: Person) -> None:
        """Make a person a teacher. Anybody may do this on a computer with no sign-in."""
        with self._database.transaction() as session:
            if person.username:
                raise InputError("Ask a teacher for an invitation.")
            if is_learner_in_class(session, person):
                raise InputError("You are a learner in a class. Add another name to teach.")
            session.get_one(PersonRow, person.id).role = "teacher"

    def stop_teaching(self, teacher: Person) -> None:
        """Undo `teach`. The tasks that they wrote are kept."""
        with self._database.transaction() as session:
            if teacher.username:
                raise InputError("An account keeps the role that it was invited to.")
            if session.scalar(permissions.class_ids(teacher)):
                raise InputError("Delete or leave your classes first.")
            session.get_one(PersonRow, teacher.id).role = "learner"

    def mark_blind(self, teacher: Person, *, blind: bool) -> None:
        with self._database.transaction() as session:
            session.get_one(PersonRow, teacher.id).blind = blind

    def agree(self, person: Person, *, agreed: bool) -> None:
        with self._database.transaction() as session:
            consent.decide(session.get_one(PersonRow, person.id), agreed=agreed)


def add(session: Session, **columns: object) -> PersonRow:
    session.add(row := PersonRow(**columns))
    session.flush()
    return row


def rename(session: Session, row: PersonRow, name: str) -> None:
    row.name = checked_name(name) if row.username else _unused_name(session, name, row.id)


def is_learner_in_class(session: Session, person: Person) -> bool:
    return person.role == "learner" and session.scalar(permissions.class_ids(person)) is not None


def _unused_name(session: Session, typed: str, own_id: str | None = None) -> str:
    """Refuse a name that is taken: with no sign-in, only names tell people apart."""
    name = checked_name(typed)
    others = session.scalars(WITHOUT_ACCOUNT.where(PersonRow.id != own_id))
    if name.casefold() in (other.name.casefold() for other in others):
        raise InputError(f"Somebody here is already called {name}. Choose another name.")
    return name
