"""The people who share a computer, each known by a name, and what anybody can do for themselves."""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage.attempts import attempts, recordings
from storage.classes import written_tasks
from storage.db.database import Database
from storage.db.tables import (
    AttemptRow,
    FormerLearnerRow,
    MemberRow,
    MockTestRow,
    PersonRow,
    RecordingRow,
    SessionRow,
    WrittenTaskRow,
)
from storage.errors import StorageError
from storage.people import consent, permissions
from storage.people.person import Person, checked_name

FIRST_NAME = "Me"
WITHOUT_ACCOUNT = select(PersonRow).filter_by(username=None).order_by(PersonRow.created_at)


class People:
    def __init__(self, database: Database) -> None:
        self._database = database

    def everyone(self) -> list[Person]:
        """Who needs no password, in the order that they came. The first is added on first use."""
        with self._database.reading() as session:
            if rows := list(session.scalars(WITHOUT_ACCOUNT)):
                return [Person.of(row) for row in rows]
        with self._database.transaction() as session:
            rows = list(session.scalars(WITHOUT_ACCOUNT))
            return [Person.of(row) for row in rows or [add(session, name=FIRST_NAME)]]

    def add(self, name: str) -> Person:
        with self._database.transaction() as session:
            return Person.of(add(session, name=_free(session, name)))

    def rename(self, person: Person, name: str) -> None:
        with self._database.transaction() as session:
            if _is_pupil(session, person):
                raise StorageError("You are in a class, so ask your teacher to change your name.")
            rename(session, session.get_one(PersonRow, person.id), name)

    def teach(self, person: Person) -> None:
        """On a computer with no sign-in, anybody may say that they are a teacher."""
        with self._database.transaction() as session:
            if person.username:
                raise StorageError("Ask a teacher for an invitation.")
            if _is_pupil(session, person):
                raise StorageError("You are a learner in a class. Add another name to teach.")
            session.get_one(PersonRow, person.id).role = "teacher"

    def stop_teaching(self, teacher: Person) -> None:
        """Undoes `teach`. The tasks that they wrote are kept."""
        with self._database.transaction() as session:
            if teacher.username:
                raise StorageError("An account keeps the role that it was invited to.")
            if session.scalar(permissions.class_ids(teacher)):
                raise StorageError("Delete or leave your classes first.")
            session.get_one(PersonRow, teacher.id).role = "learner"

    def mark_blind(self, teacher: Person, *, blind: bool) -> None:
        with self._database.transaction() as session:
            session.get_one(PersonRow, teacher.id).blind = blind

    def agree(self, person: Person, *, agreed: bool) -> None:
        with self._database.transaction() as session:
            consent.decide(session.get_one(PersonRow, person.id), agreed=agreed)

    def delete(self, person: Person) -> None:
        """With all that they recorded. A learner in a class keeps their name, and its work."""
        with self._database.transaction() as session:
            if _is_pupil(session, person):
                _erase_practice(session, self._database, person.id)
            elif session.scalar(permissions.class_ids(person)):
                raise StorageError("Delete or leave your classes first.")
            else:
                erase(session, self._database, person.id)


def add(session: Session, **columns: object) -> PersonRow:
    session.add(row := PersonRow(**columns))
    session.flush()
    return row


def rename(session: Session, row: PersonRow, name: str) -> None:
    row.name = checked_name(name) if row.username else _free(session, name, row.id)


def erase(session: Session, database: Database, person_id: str) -> None:
    attempts.erase(session, database, AttemptRow.person_id == person_id)
    _erase_practice(session, database, person_id)
    for table in (MemberRow, FormerLearnerRow, SessionRow, WrittenTaskRow):
        session.execute(delete(table).filter_by(person_id=person_id))
    session.execute(delete(FormerLearnerRow).filter_by(teacher_id=person_id))
    session.execute(delete(PersonRow).filter_by(id=person_id))
    written_tasks.forget_pictures(session)


def erase_if_unused(session: Session, database: Database, person_id: str) -> None:
    """A learner who has left a class, and never did anything else here."""
    row = session.get_one(PersonRow, person_id)
    own = (
        select(table.person_id).filter_by(person_id=person_id)
        for table in (MemberRow, RecordingRow)
    )
    used = row.signed_in_at or row.stopped_at or any(map(session.scalar, own))
    if row.role == "learner" and not used:
        erase(session, database, person_id)


def _erase_practice(session: Session, database: Database, person_id: str) -> None:
    attempts.erase(
        session, database, (AttemptRow.person_id == person_id) & ~AttemptRow.hand_in.has()
    )
    unsent = (RecordingRow.person_id == person_id) & RecordingRow.attempt_id.is_(None)
    recordings.erase(session, database, unsent)
    session.execute(delete(MockTestRow).filter_by(person_id=person_id))


def _is_pupil(session: Session, person: Person) -> bool:
    return person.role == "learner" and session.scalar(permissions.class_ids(person)) is not None


def _free(session: Session, typed: str, own_id: str | None = None) -> str:
    """With no sign-in, a name is all that tells people apart."""
    name = checked_name(typed)
    others = session.scalars(WITHOUT_ACCOUNT.where(PersonRow.id != own_id))
    if name.casefold() in (other.name.casefold() for other in others):
        raise StorageError(f"Somebody here is already called {name}. Choose another name.")
    return name
