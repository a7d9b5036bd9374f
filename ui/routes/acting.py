"""What every route is given: the services, and the person acting, if their role may call it.

Each route names exactly who may: by one of the types at the end, or by `Depends(anybody)`.
"""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request
from fastapi.dependencies.models import Dependant
from fastapi.routing import APIRoute

from engine.errors import InputError, OracyError
from storage.db.tables import Role
from storage.people.person import Person
from ui.services import Services

PRIVATE = {"Cache-Control": "no-store"}


class SignedOutError(OracyError):
    pass


class NotAllowedError(OracyError):
    pass


def _services(request: Request) -> Services:
    return request.app.state.services


App = Annotated[Services, Depends(_services)]


@dataclass(frozen=True)
class Rule:
    roles: tuple[Role, ...]
    or_without_account: bool = False  # which only a computer with no sign-in lets act

    def __call__(
        self,
        request: Request,
        services: App,
        x_oracy_person: Annotated[str | None, Header()] = None,
    ) -> Person:
        """A page says whom it was drawn for, since another tab may have changed the person."""
        person = services.acting(request.cookies)
        if services.school and (person is None or x_oracy_person not in (None, person.id)):
            raise SignedOutError(
                "You are no longer signed in. Sign in again in another tab, then try again here."
            )
        if person is None or x_oracy_person not in (None, person.id):
            raise InputError(
                "Somebody else has been chosen since this page opened. "
                "Choose your name in another tab, then try again here."
            )
        return self.check(person)

    def check(self, person: Person) -> Person:
        if person.role not in self.roles and not (self.or_without_account and not person.username):
            raise NotAllowedError(f"This is only for {' and '.join(f'{r}s' for r in self.roles)}.")
        return person


def anybody() -> None:
    """For a route that checks a password, a code or a token itself."""


def on_one_computer(services: App) -> None:
    if services.school:
        raise NotAllowedError("At a school, everybody signs in.")


def check_rules(router: APIRouter) -> APIRouter:
    """Oracy does not start with a route that forgot to say who may call it."""
    for route in router.routes:
        if not (isinstance(route, APIRoute) and _has_rule(route.dependant)):
            raise TypeError(f"{route} has no rule")
    return router


def _has_rule(dependant: Dependant) -> bool:
    own = isinstance(dependant.call, Rule) or dependant.call in (anybody, on_one_computer)
    return own or any(map(_has_rule, dependant.dependencies))


LEARNERS, TEACHERS = Rule(("learner",)), Rule(("teacher",))
RESEARCHERS = Rule(("researcher",), or_without_account=True)
SPEAKERS = Rule(("learner", "teacher"))
EVERY_ROLE = Rule(("learner", "teacher", "researcher"))

Learner = Annotated[Person, Depends(LEARNERS)]
Teacher = Annotated[Person, Depends(TEACHERS)]
Researcher = Annotated[Person, Depends(RESEARCHERS)]
Speaker = Annotated[Person, Depends(SPEAKERS)]  # a teacher can practise too
Somebody = Annotated[Person, Depends(EVERY_ROLE)]
