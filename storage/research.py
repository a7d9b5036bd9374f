"""What a researcher may see: attempts that were agreed to, with nothing that names anybody."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path

from sqlalchemy import Select, select

from engine.result import Assessment
from engine.task import Task
from storage import passwords, recordings
from storage.database import Database
from storage.errors import NotFoundError
from storage.hand_ins import Kind, Mark
from storage.person import Person
from storage.tables import AttemptRow, PersonRow


@dataclass(frozen=True)
class Case:
    """No names of people, classes or files, no comments, and no time of day."""

    id: str
    speaker: str  # the same for all of one learner's
    day: date
    task: Task
    result: Assessment  # the model's own
    sounds: dict[int, Path | None]  # by the prompt that each answers; None once it has expired
    mark: float | None
    mark_kind: Kind | None


class Research:
    def __init__(self, database: Database) -> None:
        self._database = database

    def cases(self, researcher: Person, skip: int, count: int) -> list[Case]:
        """Newest first."""
        query = _agreed().order_by(AttemptRow.created_at.desc()).offset(skip).limit(count)
        return self._described(researcher, query)

    def case(self, researcher: Person, attempt_id: str) -> Case:
        if not (found := self._described(researcher, _agreed().where(AttemptRow.id == attempt_id))):
            raise NotFoundError("There is no such attempt.")
        return found[0]

    def _described(self, researcher: Person, query: Select[AttemptRow]) -> list[Case]:
        if researcher.role != "researcher":
            return []
        with self._database.transaction() as session:
            return [self._describe(row) for row in session.scalars(query)]

    def _describe(self, row: AttemptRow) -> Case:
        mark = Mark(**row.hand_in.mark) if row.hand_in and row.hand_in.mark else None
        kept = (recordings.describe(recording, self._database) for recording in row.recordings)
        return Case(
            row.id,
            passwords.digest(row.person_id)[:8],
            row.created_at.date(),
            Task.model_validate(row.task),
            Assessment.model_validate(row.result),
            {one.position: None if one.expired else one.path for one in kept},
            mark.value if mark else None,
            mark.kind if mark else None,
        )


def _agreed() -> Select[AttemptRow]:
    scored = select(AttemptRow).filter_by(parent_id=None).where(AttemptRow.result.is_not(None))
    return scored.join(PersonRow).where(PersonRow.agreed_at.is_not(None))
