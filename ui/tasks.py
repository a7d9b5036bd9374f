"""The task bank, read from `ui/data/tasks.toml`."""

import tomllib
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from engine.task import Task


class PartGuide(BaseModel):
    name: str
    instructions: str


class Bank(BaseModel):
    parts: dict[int, PartGuide]
    tasks: tuple[Task, ...]

    def of_part(self, part: int) -> list[Task]:
        return [task for task in self.tasks if task.part == part]

    def find(self, task_id: str | None) -> Task | None:
        return next((task for task in self.tasks if task.id == task_id), None)


@cache
def bank() -> Bank:
    path = Path(__file__).parent / "data/tasks.toml"
    return Bank.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
