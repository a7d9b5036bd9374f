"""Add learners to a class: first a preview of the roster, then the names that it showed."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response
from pydantic import Field, ValidationError

from engine.errors import InputError, explain
from engine.files.spreadsheet import ENCODINGS
from storage.classes.classes import MAX_LEARNERS
from storage.classes.enrolment import RosterEntry
from storage.errors import StorageError
from storage.people.person import tidy
from ui.components.html import render
from ui.files.rosters import roster
from ui.files.rosters.read_columns import USES
from ui.files.rosters.read_rows import MAX_REFERENCE_CHARACTERS
from ui.routes.dependencies import App, Teacher, read_body
from ui.sessions import remember

router = APIRouter(prefix="/classes/{class_id}")
Reference = Annotated[str, Field(max_length=MAX_REFERENCE_CHARACTERS)]


async def _content(request: Request, _: Teacher) -> bytes:
    return await read_body(request, roster.MAX_BYTES, roster.TOO_LARGE)


@router.put("/roster-preview")
def preview(
    class_id: str,
    content: Annotated[bytes, Depends(_content)],
    services: App,
    teacher: Teacher,
    choices: str = "{}",
) -> dict[str, str]:
    """Stores nothing, so the page sends the file again with each choice."""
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
    html = render(
        "roster_preview",
        roster=found,
        enrolled=enrolled,
        problem=problem,
        route=f"classes/{class_id}",
        uses=USES,
        encodings=ENCODINGS,
    )
    return {"html": html}


@router.post("/learners")
def add(
    class_id: str,
    names: Annotated[list[str], Body(max_length=MAX_LEARNERS)],
    references: Annotated[list[Reference], Body()],
    response: Response,
    services: App,
    teacher: Teacher,
) -> dict[str, str]:
    if len(names) != len(references):
        raise HTTPException(422, "Give an ID for each name, or an empty one.")
    entries = [
        RosterEntry(tidy(n), tidy(r) or None) for n, r in zip(names, references, strict=True)
    ]
    enrolled = services.enrolment.add(teacher, class_id, entries)
    if not teacher.username:  # until now they may have been the only person here
        remember(response, teacher.id)
    return {"html": render("enrolled", enrolled=enrolled)}
