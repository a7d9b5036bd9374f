"""The tasks that a teacher has written, and their pictures."""

from datetime import timedelta

from sqlalchemy import delete, select, union
from sqlalchemy.orm import Session

from engine.attempt import Task
from storage.db.database import Database
from storage.db.tables import AssignmentRow, PersonRow, PictureRow, WrittenTaskRow, new_id, now
from storage.errors import NotFoundError
from storage.people import permissions, quota
from storage.people.person import Person

KEEP_UNUSED = timedelta(days=1)  # its task may still be being written
SET_PICTURE = AssignmentRow.task["picture"].as_string()


class WrittenTasks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, teacher: Person) -> list[Task]:
        """List a teacher's tasks, newest first."""
        own = select(WrittenTaskRow.task).filter_by(person_id=teacher.id)
        with self._database.reading() as session:
            rows = session.scalars(own.order_by(WrittenTaskRow.created_at.desc()))
            return [Task.model_validate(task) for task in rows]

    def get(self, teacher: Person, task_id: str) -> Task:
        with self._database.reading() as session:
            return Task.model_validate(_owned(session, teacher, task_id).task)

    def save(self, teacher: Person, task: Task) -> str:
        """Save a task, as a new one if it has no id. Assignments keep their own copy of it."""
        with self._database.transaction() as session:
            picture = session.get(PictureRow, task.picture) if task.picture else None
            if task.picture and not (picture and picture.person_id == teacher.id):
                raise NotFoundError("That picture is no longer here. Choose it again.")
            if task.id:
                row = _owned(session, teacher, task.id)
            else:
                quota.check_disk(self._database, quota.ROW_BYTES)
                row = WrittenTaskRow(id=new_id(), person_id=teacher.id)
            row.task = task.model_dump(mode="json") | {"id": row.id}
            session.add(row)
            erase_unused_pictures(session)
            return row.id

    def delete(self, teacher: Person, task_id: str) -> None:
        with self._database.transaction() as session:
            session.delete(row := _owned(session, teacher, task_id))
            erase_unused_pictures(session, row.task["picture"])

    def add_picture(self, teacher: Person, webp: bytes) -> str:
        with self._database.transaction() as session:
            quota.check(session, self._database, teacher, len(webp))
            session.add(row := PictureRow(id=new_id(), person_id=teacher.id, webp=webp))
            return row.id

    def picture(self, person: Person, picture_id: str) -> bytes:
        """Read a picture. Only its author, and the classes that it was set to, may see it."""
        set_to = select(AssignmentRow.id).where(picture_id == SET_PICTURE)
        set_to = set_to.where(AssignmentRow.class_id.in_(permissions.class_ids(person)))
        with self._database.reading() as session:
            row = session.get(PictureRow, picture_id)
            if row is None or not (row.person_id == person.id or session.scalar(set_to)):
                raise NotFoundError("There is no such picture.")
            return row.webp


def erase_unused_pictures(session: Session, *done_with: str | None) -> None:
    """Delete unused pictures: old ones, those with no owner, and those in `done_with`."""
    shown = (SET_PICTURE, WrittenTaskRow.task["picture"].as_string())
    used = union(*(select(picture).where(picture.is_not(None)) for picture in shown))
    old = (PictureRow.created_at < now() - KEEP_UNUSED) | PictureRow.id.in_(done_with)
    ownerless = PictureRow.person_id.not_in(select(PersonRow.id))
    session.execute(delete(PictureRow).where(old | ownerless, PictureRow.id.not_in(used)))


def _owned(session: Session, teacher: Person, task_id: str) -> WrittenTaskRow:
    row = session.get(WrittenTaskRow, task_id)
    if row is None or row.person_id != teacher.id:
        raise NotFoundError("There is no such task.")
    return row
