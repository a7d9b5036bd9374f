"""Signing in and out, and the ways to get an account."""

import secrets
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Request, Response
from pydantic import BaseModel, Field

from engine.errors import InputError
from storage.people.accounts import NewAccount, as_username
from storage.people.passwords import MAX_CHARACTERS
from ui import views
from ui.pages import menu
from ui.routes.acting import App, Somebody, Teacher, anybody
from ui.server.guard import LOCAL_NAMES
from ui.services import COOKIE, SESSION, Services

KNOWN_BROWSER, A_YEAR = "oracy_browser", 365 * 24 * 3600

router = APIRouter(prefix="/account")
Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]


class SignIn(BaseModel):
    username: Text
    password: Text


class Newcomer(SignIn):
    name: Text
    code: Text  # of a class, or an invitation's token
    person: str | None = None

    @property
    def account(self) -> NewAccount:
        return NewAccount(self.name, self.username, self.password)


class NewPassword(BaseModel):
    password: Text
    new_password: Text


@router.post("/sign-in", dependencies=[Depends(anybody)])
def sign_in(form: SignIn, request: Request, response: Response, services: App) -> dict[str, str]:
    return _enter(services, request, response, _checked(services, request, form))


@router.post("/sign-out", dependencies=[Depends(anybody)])
def sign_out(request: Request, response: Response, services: App) -> dict[str, str]:
    leave(services, request, response)
    return {"go": "/"}


@router.post("/join", dependencies=[Depends(anybody)])
def join(form: Newcomer, request: Request, response: Response, services: App) -> dict[str, str]:
    with services.login_throttle.code(address(request)):
        token = services.enrolment.sign_up(form.code, form.account)
    return _enter(services, request, response, token)


@router.post("/welcome", dependencies=[Depends(anybody)])
def welcome(form: Newcomer, request: Request, response: Response, services: App) -> dict[str, str]:
    token = services.accounts.accept(form.code, form.account, form.person)
    return _enter(services, request, response, token)


@router.post("/password")
def change_password(
    form: NewPassword, request: Request, response: Response, services: App, person: Somebody
) -> dict[str, str]:
    if not person.username:
        raise InputError("Nobody needs a password on this computer.")
    present = SignIn(username=person.username, password=form.password)
    services.accounts.sign_out(_checked(services, request, present))
    _enter(
        services, request, response, services.accounts.change_password(person, form.new_password)
    )
    return views.told("Your password is changed", "Any other browser has been signed out.")


@router.post("/invitations")
def invite(
    role: Annotated[Literal["teacher", "researcher"], Body(embed=True)],
    request: Request,
    services: App,
    teacher: Teacher,
) -> dict[str, str]:
    token = services.accounts.invite(teacher, role)
    link = f"{school_address(services, request)}/welcome?token={token}"
    return {"html": views.render("invitation", role=role, link=link)}


def address(request: Request) -> str:
    return request.client.host if request.client else ""


def school_address(services: Services, request: Request) -> str:
    """The one that works for this teacher, unless they are at the server itself."""
    here = request.url.hostname in LOCAL_NAMES and services.school
    return here or str(request.base_url).rstrip("/")


def leave(
    services: Services, request: Request, response: Response, person_id: str = "nobody"
) -> None:
    """With no sign-in, `person_id` is who comes next."""
    if SESSION in request.cookies:
        services.accounts.sign_out(request.cookies[SESSION])
        response.delete_cookie(SESSION)
    remember(response, person_id)


def remember(response: Response, person_id: str) -> None:
    """Until the browser closes, so that the next to sit down is asked."""
    response.set_cookie(COOKIE, person_id, httponly=True, samesite="strict")


def _checked(services: Services, request: Request, form: SignIn) -> str:
    username, shown = as_username(form.username), request.cookies.get(KNOWN_BROWSER, "")
    known = secrets.compare_digest(
        shown.encode(), services.accounts.browser_proof(username).encode()
    )
    with services.login_throttle.password(username, address(request), known=known):
        return services.accounts.sign_in(username, form.password)


def _enter(services: Services, request: Request, response: Response, token: str) -> dict[str, str]:
    """The session's cookie goes when the browser closes."""
    services.accounts.sign_out(request.cookies.get(SESSION, ""))
    if (person := services.accounts.signed_in(token)) is None:
        raise InputError("This account has just changed. Sign in again.")
    proof, secure = (
        services.accounts.browser_proof(person.username or ""),
        request.url.scheme == "https",
    )
    for name, value, age in ((SESSION, token, None), (KNOWN_BROWSER, proof, A_YEAR)):
        response.set_cookie(name, value, age, secure=secure, httponly=True, samesite="strict")
    return {"go": menu.start(services, person)}
