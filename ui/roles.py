"""Which roles may open a page or call a route. Storage then checks whose each thing is."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.errors import InputError, OracyError
from storage.db.tables import Role
from storage.people.person import Person
from ui.services import Services


class SignedOutError(OracyError):
    def __init__(self) -> None:
        super().__init__(
            "You are no longer signed in. Sign in again in another tab, then try again here."
        )


class NotAllowedError(OracyError):
    pass


@dataclass(frozen=True)
class Roles:
    allowed: tuple[Role, ...]
    or_without_account: bool = False  # only a computer with no sign-in has such people

    def check(self, person: Person) -> Person:
        if person.role in self.allowed or (self.or_without_account and not person.username):
            return person
        raise NotAllowedError(f"This is only for {' and '.join(f'{r}s' for r in self.allowed)}.")


LEARNERS, TEACHERS = Roles(("learner",)), Roles(("teacher",))
RESEARCHERS = Roles(("researcher",), or_without_account=True)
SPEAKERS = Roles(("learner", "teacher"))  # a teacher can practise too
EVERY_ROLE = Roles(("learner", "teacher", "researcher"))


def identify(services: Services, cookies: Mapping[str, str], drawn_for: str | None) -> Person:
    """Find the person from a request's cookies.

    `drawn_for` is the person that the page was opened by. It grants nothing. It only stops a
    page from acting for somebody who has since signed in from another tab.
    """
    person = services.acting(cookies)
    if person and drawn_for in (None, person.id):
        return person
    if services.school:
        raise SignedOutError
    raise InputError(
        "Somebody else has been chosen since this page opened. "
        "Choose your name in another tab, then try again here."
    )
