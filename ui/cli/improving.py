"""`--improve`: add the better versions to results that are already scored."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tqdm import tqdm

from engine.attempt import READ_ALOUD, Attempt
from engine.errors import OracyError
from engine.improve.passages import MAX_WORDS, improvable
from engine.research.table import inert
from engine.result import Assessment

if TYPE_CHECKING:
    from engine.assessor import Assessor

log = logging.getLogger("oracy")

COLUMN = "improved"


def improved(
    scored: Sequence[tuple[Attempt, Assessment]], assessor: Callable[[], "Assessor"]
) -> Iterator[Assessment]:
    """Yield every result, even if the model cannot be loaded: the error comes after the last."""
    due = [place for place, (_, result) in enumerate(scored) if improvable(result)]
    if not due:
        log.info("Nothing to improve: that needs free speech with a content score")
    improver, failure = None, None
    shape = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}"
    with tqdm(desc="Improving", total=len(due), bar_format=shape, disable=not due) as bar:

        def show(finished: int, share: float, what: str) -> None:
            bar.set_description_str(f"Improving. {what}", refresh=False)
            bar.update(finished + share - bar.n)

        for place, (attempt, result) in enumerate(scored):
            if place in due and not failure:
                progress = partial(show, due.index(place))
                try:
                    improver = improver or assessor().load_improver(progress)
                    questions = [answer.question or "" for answer in attempt.answers]
                    result = improver.improve(result, questions, progress)
                except OracyError as error:
                    failure = error
            yield result
    if failure:
        raise failure


def cell(result: Assessment) -> object:
    return inert(" ".join(answer.improved for answer in result.answers if answer.improved))


def summary(result: Assessment) -> str:
    if result.part == READ_ALOUD:
        return "\nOne level better: none, since a reading is not the learner's own words."
    lines, tried = ["", "One level better:"], improvable(result)
    for place, answer in enumerate(result.answers):
        why = (
            "no version passed the checks"
            if place in tried
            else f"too few words of the learner's own, or over {MAX_WORDS} in the attempt"
        )
        lines.append(f"  Answer {place + 1}: {answer.improved or f'(none: {why})'}")
    return "\n".join(lines)
