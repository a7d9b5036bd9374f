"""The cookies that say who is signed in, or who was chosen on a computer with no sign-in."""

import secrets

from fastapi import Request, Response

from engine.errors import InputError
from storage.people.accounts import as_username
from storage.people.person import Person
from ui.services import COOKIE, SESSION, Services

KNOWN_BROWSER, A_YEAR = "oracy_browser", 365 * 24 * 3600
LOCAL_NAMES = ("127.0.0.1", "localhost", "::1")


def check_password(services: Services, request: Request, username: str, password: str) -> str:
    """Give a new session's token. Wrong guesses are throttled."""
    username, shown = as_username(username), dict(request.cookies).get(KNOWN_BROWSER, "")
    proof = services.accounts.browser_proof(username)
    known = secrets.compare_digest(shown.encode(), proof.encode())
    with services.login_throttle.password(username, client_address(request), known=known):
        return services.accounts.sign_in(username, password)


def enter(services: Services, request: Request, reply: Response, token: str) -> Person:
    """Sign the browser in, until it closes."""
    services.accounts.sign_out(dict(request.cookies).get(SESSION, ""))
    if (person := services.accounts.signed_in(token)) is None:
        raise InputError("This account has just changed. Sign in again.")
    proof = services.accounts.browser_proof(person.username or "")
    secure = request.url.scheme == "https"
    for name, value, age in ((SESSION, token, None), (KNOWN_BROWSER, proof, A_YEAR)):
        reply.set_cookie(name, value, age, secure=secure, httponly=True, samesite="strict")
    return person


def leave(services: Services, request: Request, reply: Response, next_id: str = "nobody") -> None:
    """Sign out. With no sign-in, `next_id` is the person who comes next."""
    if token := dict(request.cookies).get(SESSION):
        services.accounts.sign_out(token)
        reply.delete_cookie(SESSION)
    remember(reply, next_id)


def remember(reply: Response, person_id: str) -> None:
    """Keep the chosen person until the browser closes, so that the next to sit down is asked."""
    reply.set_cookie(COOKIE, person_id, httponly=True, samesite="strict")


def client_address(request: Request) -> str:
    return request.client.host if request.client else ""


def school_address(services: Services, request: Request) -> str:
    """Give the address that this browser used, unless it is on the server itself."""
    here = request.url.hostname in LOCAL_NAMES and services.school
    return here or str(request.base_url).rstrip("/")
