"""Refuse missing, unreadable and overlong recordings, without waiting for a model to load."""

import errno
from collections.abc import Iterable, Sequence
from pathlib import Path

from engine.attempt import MAX_ATTEMPT_SECONDS, MAX_SECONDS, Attempt
from engine.audio import containers
from engine.audio.samples import read_audio
from engine.errors import TOO_LONG_IN_ALL, Refusal
from engine.result import AnswerResult, Assessment

# Windows gives EINVAL for a name with a forbidden character.
NO_SUCH_FILE = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.EINVAL)


def check_lengths(paths: Iterable[Path], *, each: bool) -> None:
    """Refuse recordings that are too long together or, with `each`, singly. Decode nothing."""
    seconds = 0.0
    for path in paths:
        try:
            seconds += containers.length(path)
        except Refusal as refusal:
            if each and refusal.reason == "too_long":
                raise
        check_total(seconds)


def check_file(path: Path) -> None:
    """Refuse a file that cannot be opened. Name only the file: a page must not show folders."""
    name = path.name or "The recording"
    try:
        if path.is_dir():
            raise Refusal("missing", f"The recording is missing: {name} is a folder.")
        path.open("rb").close()
    except PermissionError as error:
        message = f"We do not have permission to open {name}. Allow it to be read, and try again."
        raise Refusal("unreadable", message) from error
    except (OSError, ValueError) as error:  # the second: no file can have such a name
        if isinstance(error, OSError) and error.errno not in NO_SUCH_FILE:
            raise Refusal("unreadable", f"We could not open {name}: {error.strerror}.") from error
        message = f"{name} is missing: no such file was found. Check its name and its folder."
        raise Refusal("missing", message) from error


def check_attempt(attempt: Attempt) -> None:
    paths = [answer.audio for answer in attempt.answers if answer.audio]
    if len(paths) * MAX_SECONDS > MAX_ATTEMPT_SECONDS:
        check_lengths(paths, each=False)


def check_total(seconds: float) -> None:
    if seconds > MAX_ATTEMPT_SECONDS + 1:
        raise Refusal("too_long", TOO_LONG_IN_ALL)


def screened(attempt: Attempt, bundle_name: str) -> Assessment | None:
    """Return the attempt's refusal if none of its answers can be read, and otherwise None."""
    try:
        check_attempt(attempt)
    except Refusal as refusal:
        return refused_attempt(
            attempt, bundle_name, [refused_answer(refusal)] * len(attempt.answers)
        )
    answers = []
    for answer in attempt.answers:
        try:
            if answer.audio:
                check_file(answer.audio)
                read_audio(answer.audio)
            return None
        except Refusal as refusal:
            answers.append(refused_answer(refusal))
    return refused_attempt(attempt, bundle_name, answers)


def refused_answer(refusal: Refusal) -> AnswerResult:
    return AnswerResult(status="refused", reason=refusal.reason, message=str(refusal))


def refused_attempt(
    attempt: Attempt, bundle_name: str, answers: Sequence[AnswerResult]
) -> Assessment:
    return Assessment(
        id=attempt.id,
        bundle=bundle_name,
        part=attempt.part,
        answers=tuple(answers),
        status="refused",
        reason=answers[0].reason,
        message=answers[0].message,
    )
