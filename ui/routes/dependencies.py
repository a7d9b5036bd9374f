"""What a route is given: the services, and the person, if their role may call it.

Each route says who may call it, by one of the types at the end or by `Depends(anybody)`.
"""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Header, HTTPException, Request
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute

from storage.people.person import Person
from ui.roles import RESEARCHERS, SPEAKERS, TEACHERS, NotAllowedError, Roles, identify
from ui.services import Services

PRIVATE = {"Cache-Control": "no-store"}


def _services(request: Request) -> Services:
    return request.state.services


App = Annotated[Services, Depends(_services)]


@dataclass(frozen=True)
class Only:
    roles: Roles

    def __call__(
        self,
        request: Request,
        services: App,
        x_oracy_person: Annotated[str | None, Header()] = None,
    ) -> Person:
        return self.roles.check(identify(services, request.cookies, x_oracy_person))


def anybody() -> None:
    """For a route that checks a password, a code or a token itself."""


def on_one_computer(services: App) -> None:
    if services.school:
        raise NotAllowedError("At a school, everybody signs in.")


def check_rules(router: APIRouter) -> APIRouter:
    """Refuse to start with a route that does not say who may call it."""
    for route in router.routes:
        if not (isinstance(route, APIRoute) and _has_rule(route.dependant)):
            raise TypeError(f"{route} has no rule")
    return router


def _has_rule(dependant: Dependant) -> bool:
    own = isinstance(dependant.call, Only) or dependant.call in (anybody, on_one_computer)
    return own or any(map(_has_rule, dependant.dependencies))


async def read_body(request: Request, max_bytes: int, too_large: str) -> bytes:
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise HTTPException(413, too_large)
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > max_bytes:
            raise HTTPException(413, too_large)
    return bytes(body)


Teacher = Annotated[Person, Depends(Only(TEACHERS))]
Researcher = Annotated[Person, Depends(Only(RESEARCHERS))]
Speaker = Annotated[Person, Depends(Only(SPEAKERS))]
