"""Choosing, adding and renaming a person, and exporting or deleting their data."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Body, Response
from fastapi.responses import StreamingResponse

from storage.errors import NotFoundError
from ui import export
from ui.routes.acting import Acting, App
from ui.routes.recordings import PRIVATE
from ui.services import COOKIE

router = APIRouter()
Name = Annotated[str, Body(embed=True)]


@router.post("/people")
def add(name: Name, response: Response, services: App) -> dict[str, str]:
    return choose(services.people.add(name).id, response)


@router.post("/people/{person_id}/choose")
def choose(person_id: str, response: Response) -> dict[str, str]:
    """Until the browser closes, so that the next to sit down is asked."""
    response.set_cookie(COOKIE, person_id, httponly=True, samesite="strict")
    return {"go": "/"}


@router.post("/me/name", status_code=204)
def rename(name: Name, services: App, person: Acting) -> None:
    services.people.rename(person, name)


@router.post("/me/delete")
def delete(services: App, person: Acting) -> dict[str, str]:
    services.people.delete(person)
    return {"go": "/people"}


@router.get("/people/{person_id}/export")
def download(person_id: str, services: App, person: Acting) -> StreamingResponse:
    """The address names the person, since a link cannot say whom its page was drawn for."""
    if person_id != person.id:
        raise NotFoundError("Somebody else has been chosen since this page opened.")
    name = f'attachment; filename="oracy-{date.today()}.zip"'
    return StreamingResponse(
        export.archive(services, person),
        headers=PRIVATE | {"Content-Disposition": name},
        media_type="application/zip",
    )
