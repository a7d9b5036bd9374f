"""Whose each of a pile of recordings is, by its file name. A doubt is left to the teacher."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from engine.task import Task
from storage.classes import Member
from storage.person import unaccented

MAX_FILES = 1_000
MIN_REFERENCE = 3  # characters; a shorter one could be a question's number
NUMBERED = ("q", "question", "answer", "a", "sentence", "s")
OF_THE_WORK = {
    *NUMBERED,
    *"id part p task take try final speaking reading homework test unit".split(),
}
OF_THE_DEVICE = set("recording rec audio voice memo new copy whats app ptt at wa img vid".split())
# Dates, times, copies and takes: their numbers are no learner's and no question's.
NOISE = re.compile(
    r"(?<!\d)(?:(?:19|20)\d\d([-_./ ])\d\d?\1\d\d?|\d\d?([-_./ ])\d\d?\2(?:19|20)\d\d"
    r"|\d\d?([-.:])\d\d\3\d\d)(?!\d)|\(\d+\)|(?<![a-z])(?:part|take|try|unit)[-_ ]?\d+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Match:
    file: str
    learner_id: str | None
    position: int | Literal["all"] | None  # of the prompt that it answers


def matched(files: Sequence[str], learners: Sequence[Member], task: Task) -> list[Match]:
    known = [(member.person.id, _words(member.person.name), _tags(member)) for member in learners]
    ordinary = OF_THE_WORK | set(_words(task.title))
    stems = [_words(NOISE.sub(" ", re.sub(r"\.\w{2,4}\Z", "", file))) for file in files]
    owners = [_owner(words, known, ordinary) for words in stems]
    counts = Counter(owners)
    return [
        Match(file, owner, _position(words, len(task.prompts), several=counts[owner] > 1))
        for file, words, owner in zip(files, stems, owners, strict=True)
    ]


def in_one(task: Task) -> Task:
    """For one recording of the whole task."""
    return task.model_copy(update={"prompts": (" ".join(task.prompts),)})


def _owner(
    words: list[str], known: Sequence[tuple[str, list[str], set[str]]], ordinary: set[str]
) -> str | None:
    runs = {"".join(words[a:b]) for b in range(len(words) + 1) for a in range(max(b - 8, 0), b)}
    runs = {run for run in runs if not run.isdecimal()}
    others = {word for word in words if word.isalpha()} - ordinary
    rest = others - OF_THE_DEVICE
    # Beside any other word, as in IMG_1004, a number is as likely to be a device's own count.
    tagged = {
        learner
        for learner, name, tags in known
        if tags & runs or (tags & set(words) and others <= set(name))
    }
    whole = {
        learner: set(name)
        for learner, name, _ in known
        if name and (set(name) <= set(words) or {"".join(name), "".join(name[::-1])} & runs)
    }
    # "Ana Lopez" is not "Ana", and "Ana Smith" may be somebody who is not in the class.
    named = {
        learner
        for learner, name in whole.items()
        if not any(name < other for other in whole.values())
        if len(name) > 1 or rest <= name
    }
    partly = {learner for learner, name, _ in known if rest and rest <= set(name)}
    if any(len(whole[learner]) == 1 for learner in named):
        named |= partly
    found = tagged & named if tagged and named else tagged or named or partly
    return found.pop() if len(found) == 1 else None


def _position(words: list[str], prompts: int, *, several: bool) -> int | Literal["all"] | None:
    if prompts == 1:
        return "all"
    small = (n for n, word in enumerate(words) if word.isdecimal() and 0 < int(word[:9]) <= prompts)
    numbers = {int(words[n][:9]): n > 0 and words[n - 1] in NUMBERED for n in small}
    chosen = [number for number, marked in numbers.items() if marked]
    if not (chosen or several):
        return None if numbers else "all"
    chosen = chosen or list(numbers)
    return chosen[0] - 1 if len(chosen) == 1 else None


def _tags(member: Member) -> set[str]:
    """Their number, and their email address with or without its domain."""
    reference = member.reference or ""
    tags = {"".join(_words(form)) for form in (reference, reference.partition("@")[0])}
    return {tag for tag in tags if len(tag) >= MIN_REFERENCE} - set(_words(member.person.name))


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(r"[a-z]+|[0-9]+", unaccented(spaced).replace("'", ""))
