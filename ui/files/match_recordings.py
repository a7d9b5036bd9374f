"""Match uploaded recordings to learners by file name. Doubtful ones are left to the teacher."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from engine.attempt import Task
from storage.classes.classes import Member
from storage.people.person import unaccented

MAX_FILES = 1_000
MAX_TRIES = 3  # beside a name, a number up to this may count the tries
MIN_REFERENCE = 3  # characters; a shorter one could be a question's number
NUMBERED = ("q", "question", "answer", "a", "sentence", "s")
TASK_WORDS = {
    *NUMBERED,
    *"id part p task take try final speaking reading homework test unit".split(),
}
DEVICE_WORDS = set("recording rec audio voice memo new copy whats app ptt at wa img vid".split())
# Dates, times, copies and takes: their numbers are no learner's and no question's.
NOISE = re.compile(
    r"(?<!\d)(?:(?:19|20)\d\d([-_./ ])\d\d?\1\d\d?|\d\d?([-_./ ])\d\d?\2(?:19|20)\d\d"
    r"|\d\d?([-.:])\d\d\3\d\d)(?!\d)|\(\d+\)|(?<![a-z])(?:part|take|try|unit)[-_ ]?\d+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class FileMatch:
    file: str
    learner_id: str | None
    position: int | Literal["all"] | None  # of the prompt that it answers


@dataclass(frozen=True)
class LearnerKeys:
    """The names and ids by which a file's name may refer to a learner."""

    id: str
    name: list[str]
    tags: set[str]  # an ID with letters, or an email address with or without its domain
    number: str  # an ID of digits alone


def matched(files: Sequence[str], learners: Sequence[Member], task: Task) -> list[FileMatch]:
    known = [_keys(member) for member in learners]
    ordinary = TASK_WORDS | set(_words(task.title))
    stems = [_words(NOISE.sub(" ", re.sub(r"\.\w{2,4}\Z", "", file))) for file in files]
    owners = [_owner(words, known, ordinary, len(task.prompts)) for words in stems]
    counts = Counter(owners)
    ids = {m.person.id: {*map(_unpadded, _words(m.reference or ""))} for m in learners}
    return [
        FileMatch(
            file,
            owner,
            _position(
                words, len(task.prompts), ids.get(owner or "", set()), several=counts[owner] > 1
            ),
        )
        for file, words, owner in zip(files, stems, owners, strict=True)
    ]


def as_one_prompt(task: Task) -> Task:
    """Join a task's prompts, for a single recording of the whole task."""
    return task.model_copy(update={"prompts": (" ".join(task.prompts),)})


def _owner(
    words: list[str], known: Sequence[LearnerKeys], ordinary: set[str], prompts: int
) -> str | None:
    runs = _joined_words(words)
    others = {word for word in words if word.isalpha()} - ordinary
    rest = others - DEVICE_WORDS
    named, partly = _by_name(words, runs, rest, known)
    numbered = _by_number(_numbers(words, prompts, beside_a_name=bool(rest)), known)
    tags = runs | _joined_words([*map(_unpadded, words)])
    tagged = {one.id for one in known if one.tags & tags}
    # Beside any other word, as in IMG_1004, a number is as likely to be a device's own count.
    identified = tagged | {one.id for one in numbered if others <= set(one.name)}
    found = identified & named if identified and named else identified or named or partly
    if len(found) != 1:
        return None
    owner = next(one for one in known if one.id in found)
    by_id = tagged | {one.id for one in numbered}
    if by_id and owner.id not in by_id:
        return None
    # Even a first name that is somebody else's contradicts an ID, or is a second speaker's.
    strange = rest - set(owner.name) - {word for word in rest for tag in owner.tags if word in tag}
    if owner.id in named:  # which an initial, or the "de" inside a name, is too weak to undo
        strange &= {word for one in known for word in one.name[:1] + one.name[-1:] if word[1:]}
    return None if any(strange.intersection(one.name) for one in known) else owner.id


def _joined_words(words: list[str]) -> set[str]:
    runs = {"".join(words[a:b]) for b in range(len(words) + 1) for a in range(max(b - 8, 0), b)}
    return {run for run in runs if not run.isdecimal()}


def _numbers(words: list[str], prompts: int, *, beside_a_name: bool) -> set[str]:
    """Find the numbers that may be an ID.

    A short one may instead number a question, a try or a class, as in 7B.
    """
    most = max(prompts, MAX_TRIES) if beside_a_name else prompts if prompts > 1 else 0
    found = set()
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if not word.isdecimal():
            continue
        labelled = before in (TASK_WORDS | DEVICE_WORDS) - {"id"} or before.isdecimal()
        of_a_class = len(after) == 1 and after.isalpha() and after not in NUMBERED
        if len(word) >= MIN_REFERENCE or not (int(word) <= most or labelled or of_a_class):
            found.add(word)
    return found


def _by_number(numbers: set[str], known: Sequence[LearnerKeys]) -> list[LearnerKeys]:
    """Match 7 to 007, since spreadsheets drop zeros. If a class has both, only 007 is certain."""
    found = []
    for number in numbers:
        alike = [one for one in known if one.number and _unpadded(one.number) == _unpadded(number)]
        exact = [one for one in alike if one.number == number and number.startswith("0")]
        found += exact or alike
    return found


def _by_name(
    words: list[str], runs: set[str], rest: set[str], known: Sequence[LearnerKeys]
) -> tuple[set[str], set[str]]:
    """Find the learners named in full, and those whose name includes every other word there."""
    whole = {
        one.id: set(name)
        for one in known
        if (name := one.name)
        if set(name) <= set(words) or {"".join(name), "".join(name[::-1])} & runs
    }
    # "Ana Lopez" is not "Ana", and "Ana Smith" may be somebody who is not in the class.
    named = {
        learner
        for learner, name in whole.items()
        if not any(name < other for other in whole.values())
        if len(name) > 1 or rest <= name
    }
    partly = {one.id for one in known if rest and rest <= set(one.name)}
    if any(len(whole[learner]) == 1 for learner in named):
        named |= partly
    return named, partly


def _position(
    words: list[str], prompts: int, own: set[str], *, several: bool
) -> int | Literal["all"] | None:
    """Find which prompt a file answers.

    `own` holds the numbers in its owner's ID: for them, 002 is not the second question.
    """
    if prompts == 1:
        return "all"
    numbers = {
        int(word[:9]): before in NUMBERED
        for before, word in zip(["", *words], words, strict=False)
        if word.isdecimal() and 0 < int(word[:9]) <= prompts
        if not (len(word) >= MIN_REFERENCE and _unpadded(word) in own)
    }
    chosen = [number for number, marked in numbers.items() if marked]
    if not (chosen or several):
        return None if numbers else "all"
    chosen = chosen or list(numbers)
    return chosen[0] - 1 if len(chosen) == 1 else None


def _keys(member: Member) -> LearnerKeys:
    reference, name = member.reference or "", _words(member.person.name)
    forms = [_words(reference), _words(reference.partition("@")[0])]
    tags = {"".join(words) for form in forms for words in (form, map(_unpadded, form))}
    number = "".join(forms[1])
    return LearnerKeys(
        member.person.id,
        name,
        {tag for tag in tags if len(tag) >= MIN_REFERENCE} - set(name),
        number if number.isdecimal() else "",
    )


def _unpadded(word: str) -> str:
    return word.lstrip("0") or "0"


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(r"[a-z]+|[0-9]+", unaccented(spaced).replace("'", ""))
