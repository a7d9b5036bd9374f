"""A teacher's files: rosters, recordings made elsewhere, and the pictures of tasks."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field, ValidationError

from engine.errors import InputError, explain
from engine.files.spreadsheet import ENCODINGS
from storage.classes.classes import NO_WORK
from storage.errors import StorageError
from ui import tasks
from ui.components.html import render
from ui.files import match_recordings, pictures
from ui.files.rosters import roster
from ui.files.rosters.read_columns import USES
from ui.routes.dependencies import PRIVATE, App, Speaker, Teacher, read_body
from ui.routes.recordings import check_lengths

router = APIRouter()
FileName = Annotated[str, Field(max_length=300)]


class UploadedAttempt(BaseModel):
    learner: str
    recordings: list[str | None]  # for each prompt, or one for them all


async def _roster_file(request: Request, _: Teacher) -> bytes:
    return await read_body(request, roster.MAX_BYTES, roster.TOO_LARGE)


async def _picture_file(request: Request, _: Teacher) -> bytes:
    too_large = f"Use a picture of at most {pictures.MAX_BYTES // 10**6} MB."
    return await read_body(request, pictures.MAX_BYTES, too_large)


@router.put("/classes/{class_id}/roster-preview")
def preview_roster(
    class_id: str,
    content: Annotated[bytes, Depends(_roster_file)],
    services: App,
    teacher: Teacher,
    choices: str = "{}",
) -> dict[str, str]:
    """Show who would be added. It stores nothing, so the file is sent again with each choice."""
    services.enrolment.preview(teacher, class_id, [])  # read nothing for another's class
    try:
        found = roster.read(content, roster.RosterChoices.model_validate_json(choices))
    except ValidationError as error:
        raise HTTPException(422, explain(error)) from error
    enrolled, problem = None, found.problem
    if not problem:
        try:
            enrolled = services.enrolment.preview(teacher, class_id, found.entries)
        except (InputError, StorageError) as error:  # other columns or rows may settle it
            problem = str(error)
    shown = {"roster": found, "enrolled": enrolled, "problem": problem}
    return {"html": render("teacher/roster_preview", uses=USES, encodings=ENCODINGS, **shown)}


@router.post("/assignments/{assignment_id}/match")
def match(
    assignment_id: str,
    files: Annotated[list[FileName], Body(embed=True, max_length=match_recordings.MAX_FILES)],
    services: App,
    teacher: Teacher,
) -> dict[str, str]:
    assignment = services.assignments.get(teacher, assignment_id)
    learners = services.classes.register(teacher, assignment.class_id, NO_WORK).learners
    found = match_recordings.matched(files, learners, task := assignment.task)
    return {"html": render("teacher/matches", matches=found, learners=learners, task=task)}


@router.post("/assignments/{assignment_id}/hand-ins")
def hand_in(
    assignment_id: str, new: UploadedAttempt, services: App, teacher: Teacher
) -> dict[str, str]:
    task = services.assignments.get(teacher, assignment_id).task
    if len(new.recordings) == 1:
        task = tasks.checked(match_recordings.as_one_prompt(task))
    check_lengths(services, teacher, new.recordings)
    name = services.assignments.hand_in_for(
        teacher, assignment_id, new.learner, task, new.recordings
    )
    services.worker.wake()
    return {"id": name}


@router.put("/task-pictures")
def add_picture(
    content: Annotated[bytes, Depends(_picture_file)], services: App, teacher: Teacher
) -> dict[str, str]:
    return {"id": services.written_tasks.add_picture(teacher, pictures.as_webp(content))}


@router.get("/task-pictures/{picture_id}")
def picture(picture_id: str, services: App, person: Speaker) -> Response:
    return Response(services.written_tasks.picture(person, picture_id), 200, PRIVATE, "image/webp")
