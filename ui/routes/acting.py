"""What every route is given: the services, and the person who is acting."""

from typing import Annotated

from fastapi import Depends, Header, Request

from storage.errors import StorageError
from storage.person import Person
from ui.services import Services


def _services(request: Request) -> Services:
    return request.app.state.services


App = Annotated[Services, Depends(_services)]


def _person(
    request: Request, services: App, x_oracy_person: Annotated[str | None, Header()] = None
) -> Person:
    """A page says whom it was drawn for, since another tab may have changed the person."""
    person = services.acting(request.cookies)
    if person is None or x_oracy_person not in (None, person.id):
        raise StorageError(
            "Somebody else has been chosen since this page opened. "
            "Choose your name in another tab, then try again here."
        )
    return person


Acting = Annotated[Person, Depends(_person)]
