"""The last few attempts looked inside. The models are the scorer's, so its thread does the work."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from operator import methodcaller
from typing import TYPE_CHECKING, Any, TypeVar

from engine.attempt import Attempt
from engine.errors import OracyError
from storage.research import Case
from ui.scoring.scorer import Scorer

if TYPE_CHECKING:
    from engine.assessor import Assessor
    from engine.research.inside import Inside

T = TypeVar("T")
KEPT = 4
VIEWS = ("waterfall", "prompts", "stretches", "words", "labels")  # the quickest first


@dataclass(frozen=True)
class Inspection:
    inside: "Future[Inside]"
    views: dict[str, Future[Any]]  # each is a job of its own, so that learners' scores go between

    @property
    def done(self) -> dict[str, Any]:
        """Each view so far, or why there is none."""
        each = ((name, view) for name, view in self.views.items() if view.done())
        return {
            name: _why(error) if (error := view.exception()) else view.result()
            for name, view in each
        }


class Inspections:
    def __init__(self, worker: Scorer) -> None:
        self._worker, self._lock = worker, threading.Lock()
        self._kept: dict[Attempt, Inspection] = {}

    def of(self, case: Case) -> Inspection:
        attempt = _attempt(case)
        with self._lock:
            if not (found := self._kept.pop(attempt, None)):
                inside = self._worker.ask(lambda assessor: _inside(attempt, assessor))
                found = Inspection(
                    inside, {name: self._then(inside, methodcaller(name)) for name in VIEWS}
                )
            self._kept[attempt] = found
            # One that is still being worked out stays: its page would only ask for it again.
            finished = [key for key, one in self._kept.items() if len(one.done) == len(VIEWS)]
            for old in finished[:-KEPT]:
                del self._kept[old]
            return found

    def what_if(self, case: Case, other: Case | None, **changes: Any) -> Future[Any]:
        own, theirs = self.of(case).inside, _attempt(other) if other else None
        return self._worker.ask(
            lambda assessor: own.result().what_if(
                content_of=_inside(theirs, assessor) if theirs else None, **changes
            )
        )

    def _then(self, inside: "Future[Inside]", view: Callable[["Inside"], T]) -> Future[T]:
        return self._worker.ask(lambda _: view(inside.result()))


def _inside(attempt: Attempt, assessor: "Assessor") -> "Inside":
    from engine.research.inside import Inside

    return Inside(attempt, assessor)


def _attempt(case: Case) -> Attempt:
    if case.attempt is None:
        raise OracyError("Its recording is no longer kept, so it cannot be scored again.")
    return case.attempt


def _why(error: BaseException) -> str:
    return str(error) if isinstance(error, OracyError) else "This could not be worked out."
