"""Check who may use a class and its work. What a person may not use is "not found"."""

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from storage.db.tables import AssignmentRow, AttemptRow, ClassRow, MemberRow, PersonRow, Role
from storage.errors import NotFoundError
from storage.people.person import Person


def class_ids(person: Person) -> Select[str]:
    return select(MemberRow.class_id).filter_by(person_id=person.id)


def taught(session: Session, person: Person, class_id: str) -> ClassRow:
    if not _is_in(session, person, class_id, "teacher"):
        raise NotFoundError("There is no such class.")
    return session.get_one(ClassRow, class_id)


def learner(session: Session, teacher: Person, class_id: str, learner_id: str) -> PersonRow:
    taught(session, teacher, class_id)
    row = session.get(PersonRow, learner_id)
    if row is None or not _is_in(session, Person.of(row), class_id, "learner"):
        raise NotFoundError("There is no such learner in this class.")
    return row


def assignment(session: Session, person: Person, assignment_id: str, role: Role) -> AssignmentRow:
    row = session.get(AssignmentRow, assignment_id)
    if row is None or not _is_in(session, person, row.class_id, role):
        raise NotFoundError("There is no such assignment.")
    return row


def handed_in(session: Session, teacher: Person, attempt_id: str) -> AttemptRow:
    """Find an attempt handed in to the teacher. A learner's own practice is never found."""
    row = session.get(AttemptRow, attempt_id)
    if not (
        row and row.hand_in and _is_in(session, teacher, row.hand_in.assignment.class_id, "teacher")
    ):
        raise NotFoundError("There is no such attempt.")
    return row


def _is_in(session: Session, person: Person, class_id: str, role: Role) -> bool:
    return person.role == role and session.get(MemberRow, (class_id, person.id)) is not None
