"""Setting, changing and releasing an assignment, and handing in recordings made elsewhere."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from storage.attempts.hand_ins import AssignmentRules
from storage.classes.classes import NO_WORK
from ui import tasks
from ui.components.html import render
from ui.files import match_recordings
from ui.routes.dependencies import App, Teacher
from ui.routes.recordings import check_lengths

router = APIRouter()


class NewAssignment(AssignmentRules):
    task: str  # its id, among the teacher's own or in the bank


class Uploaded(BaseModel):
    learner: str
    recordings: list[str | None]  # for each prompt, or one for them all


@router.post("/classes/{class_id}/assignments")
def set_work(class_id: str, new: NewAssignment, services: App, teacher: Teacher) -> dict[str, str]:
    in_bank = tasks.find(new.task)
    task = in_bank.task if in_bank else services.written_tasks.get(teacher, new.task)
    services.assignments.set(teacher, class_id, task, new)
    return {"go": f"/class?id={class_id}"}


@router.post("/assignments/{assignment_id}", status_code=204)
def change(assignment_id: str, rules: AssignmentRules, services: App, teacher: Teacher) -> None:
    services.assignments.change(teacher, assignment_id, rules)


@router.post("/assignments/{assignment_id}/release", status_code=204)
def release(assignment_id: str, services: App, teacher: Teacher) -> None:
    services.assignments.release(teacher, assignment_id)


@router.post("/assignments/{assignment_id}/delete")
def delete(assignment_id: str, services: App, teacher: Teacher) -> dict[str, str]:
    class_id = services.assignments.get(teacher, assignment_id).class_id
    services.assignments.delete(teacher, assignment_id)
    return {"go": f"/class?id={class_id}"}


@router.post("/assignments/{assignment_id}/match")
def match(
    assignment_id: str,
    files: Annotated[
        list[Annotated[str, Field(max_length=300)]],
        Body(embed=True, max_length=match_recordings.MAX_FILES),
    ],
    services: App,
    teacher: Teacher,
) -> dict[str, str]:
    assignment = services.assignments.get(teacher, assignment_id)
    learners = services.classes.register(teacher, assignment.class_id, NO_WORK).learners
    matches = match_recordings.matched(files, learners, assignment.task)
    return {"html": render("matches", matches=matches, learners=learners, task=assignment.task)}


@router.post("/assignments/{assignment_id}/hand-ins")
def hand_in(assignment_id: str, new: Uploaded, services: App, teacher: Teacher) -> dict[str, str]:
    task = services.assignments.get(teacher, assignment_id).task
    if len(new.recordings) == 1:
        task = tasks.checked(match_recordings.as_one_prompt(task))
    check_lengths(services, teacher, new.recordings)
    name = services.assignments.hand_in_for(
        teacher, assignment_id, new.learner, task, new.recordings
    )
    services.worker.wake()
    return {"id": name}
