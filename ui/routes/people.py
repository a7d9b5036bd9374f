"""Choosing, adding and renaming a person, and what they can do with their data."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request, Response
from fastapi.responses import StreamingResponse

from storage.errors import NotFoundError
from ui import views
from ui.files import export
from ui.pages import menu
from ui.routes.accounts import address, leave, remember
from ui.routes.acting import PRIVATE, App, Learner, Somebody, Speaker, Teacher, on_one_computer
from ui.services import COOKIE

router = APIRouter()
Name = Annotated[str, Body(embed=True)]


@router.post("/people", dependencies=[Depends(on_one_computer)])
def add(name: Name, request: Request, response: Response, services: App) -> dict[str, str]:
    return choose(services.people.add(name).id, request, response, services)


@router.post("/people/{person_id}/choose", dependencies=[Depends(on_one_computer)])
def choose(person_id: str, request: Request, response: Response, services: App) -> dict[str, str]:
    leave(services, request, response, person_id)
    person = services.acting({COOKIE: person_id})
    return {"go": menu.start(services, person) if person else "/"}


@router.post("/me/teach", dependencies=[Depends(on_one_computer)])
def teach(services: App, person: Speaker) -> dict[str, str]:
    services.people.teach(person)
    return {"go": "/classes"}


@router.post("/me/stop-teaching", status_code=204, dependencies=[Depends(on_one_computer)])
def stop_teaching(services: App, teacher: Teacher) -> None:
    services.people.stop_teaching(teacher)


@router.post("/me/name", status_code=204)
def rename(name: Name, services: App, person: Somebody) -> None:
    services.people.rename(person, name)


@router.post("/me/join")
def join(
    code: Annotated[str, Body(embed=True)], request: Request, services: App, learner: Learner
) -> dict[str, str]:
    with services.login_throttle.code(address(request)):
        services.classes.join(learner, code)
    return {"go": "/assignments"}


@router.post("/me/research", status_code=204)
def agree(agreed: Annotated[bool, Body(embed=True)], services: App, person: Speaker) -> None:
    services.people.agree(person, agreed=agreed)


@router.post("/me/blind", status_code=204)
def mark_blind(blind: Annotated[bool, Body(embed=True)], services: App, teacher: Teacher) -> None:
    services.people.mark_blind(teacher, blind=blind)


@router.post("/me/delete")
def delete(response: Response, services: App, person: Somebody) -> dict[str, str]:
    services.erasure.delete_person(person)
    if not person.username:  # if their name has gone, the next page asks who is practising
        remember(response, person.id)
    return {"go": "/people"}


@router.get("/people/{person_id}/export")
def download(person_id: str, request: Request, services: App, person: Speaker) -> StreamingResponse:
    """The address names the person, since a link cannot say whom its page was drawn for."""
    if person_id != person.id:
        raise NotFoundError("Somebody else has been chosen since this page opened.")
    name = f'attachment; filename="oracy-{date.today()}.zip"'
    return StreamingResponse(
        export.archive(services, person, views.zone(request.cookies)),
        headers=PRIVATE | {"Content-Disposition": name},
        media_type="application/zip",
    )
