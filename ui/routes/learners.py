"""A class's learners: their sign-in slips, and changes to one of them."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Body, Request

from storage.classes.classes import NO_WORK
from storage.people.person import Person
from ui.components.html import render
from ui.routes.dependencies import App, Teacher
from ui.services import Services
from ui.sessions import school_address

router = APIRouter(prefix="/classes/{class_id}")
Flag = Annotated[bool, Body(embed=True)]


@router.post("/slips")
def slips(
    class_id: str, again: Flag, request: Request, services: App, teacher: Teacher
) -> dict[str, str]:
    """For those with no password or, `again`, for all who have not used theirs."""
    chosen = services.classes.register(teacher, class_id, NO_WORK).needing_passwords(again=again)
    return _slips(services, teacher, class_id, chosen, request)


@router.post("/learners/{learner_id}/password")
def reset_password(
    class_id: str, learner_id: str, request: Request, services: App, teacher: Teacher
) -> dict[str, str]:
    return _slips(services, teacher, class_id, [learner_id], request)


@router.post("/learners/{learner_id}", status_code=204)
def change(
    class_id: str,
    learner_id: str,
    name: Annotated[str, Body()],
    child: Flag,
    services: App,
    teacher: Teacher,
) -> None:
    services.enrolment.change(teacher, class_id, learner_id, name, child=child)


@router.post("/learners/{learner_id}/research", status_code=204)
def agree(class_id: str, learner_id: str, agreed: Flag, services: App, teacher: Teacher) -> None:
    services.enrolment.agree(teacher, class_id, learner_id, agreed=agreed)


@router.post("/merge", status_code=204)
def merge(
    class_id: str,
    kept: Annotated[str, Body()],
    other: Annotated[str, Body()],
    services: App,
    teacher: Teacher,
) -> None:
    services.enrolment.merge(teacher, class_id, kept, other)


@router.post("/learners/{learner_id}/remove", status_code=204)
def remove(
    class_id: str, learner_id: str, services: App, teacher: Teacher, wholly: Flag = False
) -> None:
    services.enrolment.remove(teacher, class_id, learner_id, wholly=wholly)


def _slips(
    services: Services, teacher: Person, class_id: str, learner_ids: Sequence[str], request: Request
) -> dict[str, str]:
    made = services.enrolment.give_passwords(teacher, class_id, learner_ids)
    for slip in made:
        services.login_throttle.reset(slip.username)
    return {"html": render("slips", slips=made, address=school_address(services, request))}
