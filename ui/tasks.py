"""The tasks: the bank in `ui/data`, a learner's or a teacher's own, and drills."""

import hashlib
import re
import tomllib
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from pydantic import BaseModel, ValidationError, model_validator

from engine.attempt import MAX_ANSWERS, MAX_TEXT_CHARACTERS, OPINION, READ_ALOUD, Part
from engine.errors import OracyError, explain
from engine.feedback.content import PROCESS
from engine.feedback.wording import data, symbol
from engine.phones.readings import spoken_words
from engine.task import OWN, Task

DATA = Path(__file__).parent / "data"
PICTURES = DATA / "pictures"
PARTS: tuple[Part, ...] = (1, 2, 3, 4, 5)
MAX_SECONDS = 595  # the engine refuses more than ten minutes
MAX_TITLE_CHARACTERS = 100
SLOW_READING = 1.2  # seconds a word


class TaskError(OracyError):
    pass


class BankTask(Task):
    phrases: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()  # an answer to each prompt

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.samples and len(self.samples) != len(self.prompts):
            raise ValueError(f"{self.id} needs one sample for each prompt, or none")
        if self.picture and not (self.description and (PICTURES / self.picture).is_file()):
            raise ValueError(f"{self.id} needs a description, and {self.picture} in {PICTURES}")
        check(self)
        return self

    @property
    def task(self) -> Task:
        """What an attempt keeps of it."""
        return Task.model_validate(self.model_dump())


class PartGuide(BaseModel):
    name: str
    instructions: str
    prepare: int  # seconds before each answer
    speak: int
    tasks: tuple[BankTask, ...]


@cache
def bank() -> dict[int, PartGuide]:
    guides: dict[int, PartGuide] = {}
    for part in PARTS:
        path = DATA / f"tasks/part{part}.toml"
        try:
            fields = _read(path)
            tasks = [task | {"part": part} for task in fields.get("tasks", ())]
            guides[part] = PartGuide.model_validate(fields | {"tasks": tasks or None})
        except (ValidationError, tomllib.TOMLDecodeError) as error:
            why = explain(error) if isinstance(error, ValidationError) else error
            raise TaskError(f"{path}: {why}") from error
    names = [task.id for guide in guides.values() for task in guide.tasks]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise TaskError(f"{DATA / 'tasks'}: two tasks have the id {twice}")
    return guides


def find(task_id: str | None) -> BankTask | None:
    every = (task for guide in bank().values() for task in guide.tasks)
    return next((task for task in every if task.id == task_id), None)


def in_bank(task: Task) -> BankTask | None:
    """None for a learner's own, or one that has been edited since."""
    found = find(task.id)
    return found if found and found.prompts == task.prompts else None


def freshest(tasks: Sequence[BankTask], tried: Mapping[str, datetime]) -> BankTask:
    """The first that was never tried, or else the one tried longest ago."""
    return min(tasks, key=lambda task: tried.get(task.id, datetime.min))


def suggested(tried: Mapping[str, datetime]) -> BankTask:
    """From the part that has waited longest."""

    def last_tried(guide: PartGuide) -> datetime:
        return max(tried.get(task.id, datetime.min) for task in guide.tasks)

    return freshest(min(bank().values(), key=last_tried).tasks, tried)


def own(typed: str, *, read: bool) -> Task:
    """A learner's question, or their text to read aloud."""
    text = _in_paragraphs(typed)
    if len(text) > MAX_TEXT_CHARACTERS:
        raise TaskError(f"That has {len(text)} characters. Use at most {MAX_TEXT_CHARACTERS}.")
    if not spoken_words(text):
        raise TaskError(f"Type {'a text' if read else 'a question'} in English first.")
    part, title = (READ_ALOUD, "Your own text") if read else (OPINION, "Your own question")
    return Task(
        id=f"{OWN}{_digest(part, ' '.join(text.split()))}", part=part, title=title, prompts=(text,)
    )


def written(
    task_id: str, title: str, part: int, lines: str, picture: str | None, description: str
) -> Task:
    """A teacher's. A long answer has one prompt, however many lines it was typed on."""
    title, description = " ".join(title.split()), " ".join(description.split())
    prompts = [" ".join(line.split()) for line in lines.splitlines() if line.strip()]
    if part in (OPINION, PROCESS) and prompts:
        prompts = [_in_paragraphs(lines)]
    if not 0 < len(title) <= MAX_TITLE_CHARACTERS:
        raise TaskError(f"Type a title of 1 to {MAX_TITLE_CHARACTERS} letters.")
    if not (0 < len(prompts) <= MAX_ANSWERS and all(map(spoken_words, prompts))):
        raise TaskError(f"Type 1 to {MAX_ANSWERS} lines, each with English words.")
    if picture and not description:
        raise TaskError("Say what the picture shows, for the scorer and for screen readers.")
    fields = {"id": task_id, "part": part, "title": title, "prompts": prompts, "picture": picture}
    return checked(Task.model_validate(fields | {"description": description}))


def checked(task: Task) -> Task:
    try:
        check(task)
    except ValidationError as error:
        raise TaskError(
            f"Use at most {MAX_TEXT_CHARACTERS} characters for one recording."
        ) from error
    return task


def picture_address(name: str) -> str:
    """The bank's have a file's name, and a teacher's an id."""
    return f"/oracy/{'pictures' if '.' in name else 'task-pictures'}/{quote(name, safe='')}"


def drill(sound: str, hard_words: Sequence[str]) -> Task:
    """Easy words, the learner's own hard ones, and then sentences."""
    lists = (data("sounds")[sound]["practise"], hard_words)
    prompts = [f"{', '.join(words)}." for words in lists if words]
    return Task(
        id=f"drill-{sound}",
        part=READ_ALOUD,
        title=f"The sound /{symbol(sound)}/",
        prompts=(*prompts, *_read(DATA / "drills.toml").get(sound, ())),
        sound=sound,
    )


def one_word(text: str) -> Task:
    return Task(id="word", part=READ_ALOUD, title=text, prompts=(text,))


def check(task: Task) -> None:
    """Raises a `ValidationError` now, for what the scorer would refuse later."""
    for position in range(len(task.prompts)):
        task.answer(position, Path())


def seconds(task: Task) -> list[int]:
    """To speak, for each prompt. A long text gets longer."""
    usual = bank()[task.part].speak
    if task.part != READ_ALOUD:
        return [min(usual, MAX_SECONDS)] * len(task.prompts)
    needed = (round(SLOW_READING * len(spoken_words(prompt))) for prompt in task.prompts)
    return [min(max(usual, length), MAX_SECONDS) for length in needed]


def slot(task: Task) -> str:
    """Where its unsent answers wait."""
    return _digest(task.id, task.prompts)


def _in_paragraphs(typed: str) -> str:
    """With its line breaks, and at most one empty line at a time."""
    lines = (" ".join(line.split()) for line in typed.splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8-sig"))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
