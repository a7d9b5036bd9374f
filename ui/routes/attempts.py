"""Sending an attempt, and what can be done to one afterwards."""

from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Body, Depends
from pydantic import BaseModel, Field

from engine.attempt import MAX_ANSWERS, Task
from engine.errors import InputError
from ui import tasks
from ui.roles import SPEAKERS
from ui.routes.dependencies import App, Only, Speaker
from ui.routes.recordings import NewTask, check_lengths

router = APIRouter()


class NewAttempt(BaseModel):
    task: NewTask
    recordings: Annotated[list[str | None], Field(max_length=MAX_ANSWERS)]
    mock_test: str | None = None
    assignment: str | None = None


@router.post("/own-task", dependencies=[Depends(Only(SPEAKERS))])
def own_task(
    kind: Annotated[Literal["question", "text"], Body()], typed: Annotated[str, Body()]
) -> dict[str, str]:
    (text,) = tasks.own(typed, read=kind == "text").prompts
    return {"go": f"/task?{urlencode([(kind, text)])}"}


@router.post("/attempts")
def submit(new: NewAttempt, services: App, person: Speaker) -> dict[str, str]:
    task: Task = new.task
    if new.mock_test and new.assignment:
        raise InputError("An attempt is for a test or for an assignment.")
    if new.mock_test:
        task = services.mock_tests.get(person, new.mock_test).tasks[task.part]
    if new.assignment:
        task = services.assignments.work(person, new.assignment).assignment.task
    check_lengths(services, person, new.recordings)
    name = services.attempts.submit(
        person, task, new.recordings, mock_test_id=new.mock_test, assignment_id=new.assignment
    )
    services.worker.wake()
    go = f"/mock?test={new.mock_test}" if new.mock_test else f"/result?attempt={name}"
    return {"id": name, "go": go}


@router.post("/attempts/{attempt_id}/retry", status_code=204)
def retry(attempt_id: str, services: App, person: Speaker) -> None:
    services.attempts.retry(person, attempt_id)
    services.worker.wake()


@router.post("/attempts/{attempt_id}/on-topic", status_code=204)
def overrule_topic(attempt_id: str, services: App, person: Speaker) -> None:
    services.attempts.overrule_topic(person, attempt_id)


@router.post("/attempts/{attempt_id}/delete")
def delete(attempt_id: str, services: App, person: Speaker) -> dict[str, str]:
    services.attempts.delete(person, attempt_id)
    return {"go": "/history"}


@router.post("/mock-tests")
def begin_test(services: App, person: Speaker) -> dict[str, str]:
    tried = services.attempts.tried(person)
    chosen = [tasks.least_recent(guide.tasks, tried).task for guide in tasks.bank().values()]
    return {"go": f"/mock?test={services.mock_tests.begin(person, chosen)}"}


@router.post("/mock-tests/{test_id}/delete")
def delete_test(test_id: str, services: App, person: Speaker) -> dict[str, str]:
    services.mock_tests.delete(person, test_id)
    return {"go": "/mock"}
