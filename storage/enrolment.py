"""What a teacher does for the learners of a class: add, rename, remove, and give passwords."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from storage import accounts, attempts, classes, passwords, people, reach
from storage.database import Database
from storage.errors import StorageError
from storage.person import Person, checked_name, unaccented
from storage.tables import AssignmentRow, AttemptRow, HandInRow, MemberRow, PersonRow


@dataclass(frozen=True)
class Entry:
    """A line of a roster."""

    name: str
    reference: str | None = None


@dataclass(frozen=True)
class Enrolled:
    """The names, by what became of them."""

    new: list[str]
    known: list[str]  # they have a name here already, and keep it
    already: list[str]  # in this class


@dataclass(frozen=True)
class Slip:
    name: str
    reference: str | None
    username: str
    password: str


class Enrolment:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, teacher: Person, class_id: str, entries: Sequence[Entry]) -> Enrolled:
        """All or none. If the teacher signs in, so will their learners."""
        return self._enrol(teacher, class_id, entries, store=True)

    def preview(self, teacher: Person, class_id: str, entries: Sequence[Entry]) -> Enrolled:
        """What `add` would do, or its error. Nothing is stored."""
        return self._enrol(teacher, class_id, entries, store=False)

    def _enrol(
        self, teacher: Person, class_id: str, entries: Sequence[Entry], *, store: bool
    ) -> Enrolled:
        enrolled = Enrolled([], [], [])
        with self._database.transaction() as session:
            school_class = reach.taught(session, teacher, class_id)
            taught = select(MemberRow, PersonRow).join(PersonRow).filter_by(role="learner")
            taught = taught.where(MemberRow.class_id.in_(reach.class_ids(teacher)))
            known = [(member, row) for member, row in session.execute(taught)]
            here = [(member, row) for member, row in known if member.class_id == class_id]
            for entry in entries:
                if member := _in_class(entry, here):
                    member.reference = member.reference or entry.reference
                    enrolled.already.append(entry.name)
                    continue
                row = _by_reference(entry, known) or _on_this_computer(
                    session, teacher, entry, known
                )
                (enrolled.known if row else enrolled.new).append(entry.name)
                row = row or _new(session, teacher, entry)
                classes.admit(session, school_class, row, entry.reference)
                known.append((session.get_one(MemberRow, (class_id, row.id)), row))
            if not store:
                session.rollback()
        return enrolled

    def slips(self, teacher: Person, class_id: str, learner_ids: Sequence[str]) -> list[Slip]:
        """New passwords, in place of any that they had. Only their hashes are kept."""
        if not teacher.username:
            raise StorageError("Nobody needs a password on this computer.")
        with self._database.reading() as session:
            for learner_id in learner_ids:
                reach.learner(session, teacher, class_id, learner_id)
        plain = {learner_id: accounts.new_password() for learner_id in learner_ids}
        hashes = {learner_id: passwords.hashed(password) for learner_id, password in plain.items()}
        slips = []
        with self._database.transaction() as session:
            for learner_id, password in plain.items():
                row = reach.learner(session, teacher, class_id, learner_id)
                row.username = row.username or accounts.new_username(session, row.name)
                accounts.set_password(session, row, hashes[learner_id])
                reference = session.get_one(MemberRow, (class_id, learner_id)).reference
                slips.append(Slip(row.name, reference, row.username, password))
        return slips

    def change(
        self, teacher: Person, class_id: str, learner_id: str, name: str, *, child: bool
    ) -> None:
        with self._database.transaction() as session:
            row = reach.learner(session, teacher, class_id, learner_id)
            people.rename(session, row, name)
            if row.child != child:  # so whoever agreed had no say
                row.child = child
                people.agree(row, None)

    def agree(self, teacher: Person, class_id: str, learner_id: str, *, agreed: bool) -> None:
        with self._database.transaction() as session:
            row = reach.learner(session, teacher, class_id, learner_id)
            if not row.child:
                raise StorageError("An adult decides this for themselves.")
            people.agree(row, teacher if agreed else None)

    def remove(self, teacher: Person, class_id: str, learner_id: str, *, wholly: bool) -> None:
        """With their work for this class; `wholly`, with their account and practice too."""
        work = select(HandInRow.attempt_id).join(AssignmentRow).filter_by(class_id=class_id)
        with self._database.transaction() as session:
            learner = Person.of(reach.learner(session, teacher, class_id, learner_id))
            session.execute(delete(MemberRow).filter_by(class_id=class_id, person_id=learner_id))
            if wholly and session.scalar(reach.class_ids(learner)):
                raise StorageError(f"{learner.name} is in another class, so the account must stay.")
            own = (AttemptRow.person_id == learner_id) & AttemptRow.id.in_(work)
            attempts.erase(session, self._database, own)
            (people.erase if wholly else people.erase_if_unused)(
                session, self._database, learner_id
            )


Known = Sequence[tuple[MemberRow, PersonRow]]


def _in_class(entry: Entry, here: Known) -> MemberRow | None:
    """By reference, or else by a name that no other reference contradicts."""
    for member, row in here:
        if _same(member.reference, entry.reference):
            if not set(unaccented(row.name).split()) & set(unaccented(entry.name).split()):
                raise StorageError(
                    f"In this class the ID {entry.reference} is {row.name}'s, but the roster "
                    f"gives it to {entry.name}. Correct one of them. Nobody was added."
                )
            return member
    namesakes = (member for member, row in here if _same(row.name, entry.name))
    return next((m for m in namesakes if not _contradict(m.reference, entry.reference)), None)


def _by_reference(entry: Entry, known: Known) -> PersonRow | None:
    """With the same name too: each class may number its learners from 1."""
    same = (row for member, row in known if _same(member.reference, entry.reference))
    return next((row for row in same if _same(row.name, entry.name)), None)


def _on_this_computer(
    session: Session, teacher: Person, entry: Entry, known: Known
) -> PersonRow | None:
    """With no sign-in a name is one person, unless two references say that it is two."""
    row = None if teacher.username else _called(session, entry.name)
    other = entry.reference and any(own is row and member.reference for member, own in known)
    return row if row and row.role == "learner" and not other else None


def _new(session: Session, teacher: Person, entry: Entry) -> PersonRow:
    name = checked_name(entry.name)
    if teacher.username:
        return people.add(session, name=name, username=accounts.new_username(session, name))
    row = people.add(session, name="")
    namesake = entry.reference and _called(session, name)
    people.rename(session, row, f"{name} ({entry.reference})" if namesake else name)
    return row


def _called(session: Session, name: str) -> PersonRow | None:
    everyone = session.scalars(people.WITHOUT_ACCOUNT)
    return next((row for row in everyone if _same(row.name, name)), None)


def _contradict(one: str | None, other: str | None) -> bool:
    """A number and an email address may be one learner's."""
    return bool(one and other and ("@" in one) == ("@" in other))


def _same(one: str | None, other: str | None) -> bool:
    return bool(one and other and one.casefold() == other.casefold())
