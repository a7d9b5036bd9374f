"""Answering one task: record or upload, listen, and send."""

from typing import Any

from engine.attempt import Task
from engine.errors import InputError
from engine.feedback.wording import data
from storage.errors import NotFoundError
from storage.people.person import Person
from storage.reports import standing
from ui import tasks
from ui.pages.frame import Query, View
from ui.services import Services


def page(services: Services, person: Person, query: Query) -> View:
    if "assignment" in query:
        return _assigned(services, person, query["assignment"])
    task = _chosen(services, person, query)
    return View(("task",), sheet(services, person, task, tasks.slot(task)))


def sheet(
    services: Services, person: Person, task: Task, slot: str, test_id: str | None = None
) -> dict[str, Any]:
    """The task, and in `setup` what `task.js` needs to run it."""
    unsent = services.recordings.unsent(person, slot)
    final = {recording.position for recording in unsent if recording.final}
    unsent = [r for r in unsent if r.final or r.position not in final]
    setup = {
        "task": task.model_dump(mode="json"),
        "mock_test": test_id,
        "assignment": None,
        "slot": slot,
        "prepare": tasks.bank()[task.part].prepare,
        "seconds": tasks.seconds(task),
        "takes": [[r.id for r in unsent if r.position == n] for n in range(len(task.prompts))],
        "final": sorted(final),
    }
    return {"task": task, "setup": setup, "work": None}


def _assigned(services: Services, person: Person, assignment_id: str) -> View:
    work = services.assignments.work(person, assignment_id)
    if work.left == 0:
        raise InputError("You have no attempts left at this assignment.")
    values = sheet(services, person, work.assignment.task, assignment_id)
    values["setup"]["assignment"] = assignment_id
    return View(("task",), values | {"work": work}, section="/assignments")


def _chosen(services: Services, person: Person, query: Query) -> Task:
    if "again" in query:
        return services.attempts.get(person, query["again"]).task
    if "unsent" in query and (task := services.recordings.get(person, query["unsent"]).task):
        return task
    if "text" in query:
        return tasks.own(query["text"], read=True)
    if "question" in query:
        return tasks.own(query["question"], read=False)
    if (name := query.get("sound", "")) in data("sounds"):
        sound = standing.sounds(services.attempts.history(person, 0, standing.RECENT)).get(name)
        return tasks.drill(name, sound.words if sound else ())
    if found := tasks.find(query.get("id")):
        return found.task
    raise NotFoundError("There is no such task.")
