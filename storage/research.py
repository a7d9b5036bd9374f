"""What a researcher may see: attempts that were agreed to, with nothing that names anybody."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from sqlalchemy import ColumnElement, false, select

from engine.attempt import READ_ALOUD, Attempt
from engine.research.predictions import Prediction
from engine.result import Assessment
from engine.task import Task
from storage import passwords, recordings
from storage.database import Database
from storage.errors import NotFoundError
from storage.hand_ins import Kind, Mark
from storage.person import Person
from storage.tables import AttemptRow, HandInRow, PersonRow

AGREED = AttemptRow.person_id.in_(select(PersonRow.id).where(PersonRow.agreed_at.is_not(None)))
SCORED = AttemptRow.parent_id.is_(None) & AttemptRow.result.is_not(None)
NEWEST = AttemptRow.created_at.desc()


@dataclass(frozen=True)
class Case:
    """No names of people, classes or files, no comments, and no time of day."""

    id: str
    speaker: str  # the same for all of one learner's
    day: date
    task: Task
    result: Assessment  # the model's own
    sounds: dict[int, Path | None]  # by the prompt that each answers; None once it has expired
    attempt: Attempt | None  # to score again; None once a recording is gone
    mark: float | None
    mark_kind: Kind | None


class Research:
    def __init__(self, database: Database) -> None:
        self._database = database

    def cases(self, person: Person, skip: int, count: int) -> list[Case]:
        """Newest first."""
        query = select(AttemptRow).where(_open_to(person)).order_by(NEWEST)
        with self._database.reading() as session:
            return list(map(self._describe, session.scalars(query.offset(skip).limit(count))))

    def case(self, person: Person, attempt_id: str) -> Case:
        return self._one(_open_to(person), attempt_id)

    def predictions(self, person: Person, count: int) -> list[Prediction]:
        """The latest levels, each with its mark unless that was merely accepted."""
        result = AttemptRow.result
        columns = {
            "id": AttemptRow.id,
            "speaker": AttemptRow.person_id,
            "part": result["part"].as_integer(),
            **{side: result[side].as_float() for side in ("score", "delivery", "content")},
            **{f"from_{s}": result["contribution", s].as_float() for s in ("delivery", "content")},
        }
        query = (
            select(HandInRow.mark, *columns.values()).select_from(AttemptRow).outerjoin(HandInRow)
        )
        query = query.where(_open_to(person), columns["score"].is_not(None)).order_by(NEWEST)
        found = []
        with self._database.reading() as session:
            for mark, *values in session.execute(query.limit(count)):
                own = dict(zip(columns, values, strict=True))
                own["mark"] = mark["value"] if mark and mark["kind"] != "accepted" else None
                found.append(Prediction.model_validate(own | {"speaker": _speaker(own["speaker"])}))
        return found

    def marked(self) -> Iterator[Case]:
        """For whoever runs the server: levels that a teacher gave, and did not merely accept."""
        own = HandInRow.mark["kind"].as_string() != "accepted"
        query = (
            select(AttemptRow.id).join(HandInRow).where(AGREED, SCORED, own).order_by(AttemptRow.id)
        )
        with self._database.reading() as session:
            ids = session.scalars(query).all()
        for attempt_id in ids:  # one at a time, so that the app is not kept waiting
            with suppress(NotFoundError):
                case = self._one(AGREED & SCORED, attempt_id)
                if case.mark and case.task.part != READ_ALOUD:
                    yield case

    def _one(self, allowed: ColumnElement[bool], attempt_id: str) -> Case:
        with self._database.reading() as session:
            if not (
                row := session.scalar(select(AttemptRow).filter_by(id=attempt_id).where(allowed))
            ):
                raise NotFoundError("There is no such attempt.")
            return self._describe(row)

    def _describe(self, row: AttemptRow) -> Case:
        mark = Mark(**row.hand_in.mark) if row.hand_in and row.hand_in.mark else None
        task = Task.model_validate(row.task)
        each = [recordings.describe(recording, self._database) for recording in row.recordings]
        sounds = {one.position: one.path if one.path.exists() else None for one in each}
        answers = [task.answer(one.position, one.path, one.meant) for one in each]
        return Case(
            row.id,
            _speaker(row.person_id),
            row.created_at.date(),
            task,
            Assessment.model_validate(row.result),
            sounds,
            task.attempt(row.id, answers) if all(sounds.values()) else None,
            mark.value if mark else None,
            mark.kind if mark else None,
        )


def _open_to(person: Person) -> ColumnElement[bool]:
    """With no sign-in, anybody may do research, and on their own practice too."""
    if person.username:
        return SCORED & AGREED if person.role == "researcher" else false()
    return SCORED & (AGREED | ((AttemptRow.person_id == person.id) & ~AttemptRow.hand_in.has()))


def _speaker(person_id: str) -> str:
    return passwords.digest(person_id)[:8]
