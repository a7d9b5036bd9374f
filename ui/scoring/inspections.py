"""Work out and cache the views inside an attempt, on the scorer's thread and models."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from operator import methodcaller
from typing import TYPE_CHECKING, Any, TypeVar

from engine.attempt import Attempt
from engine.errors import OracyError
from storage.reports.research import ResearchCase
from ui import tasks
from ui.scoring.scorer import BackgroundScorer

if TYPE_CHECKING:
    from engine.assessor import Assessor
    from engine.research.inside import Inside

T = TypeVar("T")
KEPT, KEPT_SECONDS = 4, 900
SWEEP_SECONDS = 1.0
VIEWS = ("waterfall", "prompts", "stretches", "words", "labels")  # the quickest first


@dataclass(frozen=True)
class Inspection:
    inside: "Future[Inside]"
    views: dict[str, Future[Any]]  # each is a job of its own, so that learners' scores go between

    @property
    def done(self) -> dict[str, Any]:
        """The views that are finished. One that failed gives its reason instead."""
        each = ((name, view) for name, view in self.views.items() if view.done())
        return {
            name: _why(error) if (error := view.exception()) else view.result()
            for name, view in each
        }


class Inspections:
    def __init__(self, worker: BackgroundScorer) -> None:
        self._worker, self._lock = worker, threading.Lock()
        self._kept: dict[Attempt, Inspection] = {}
        self._used_at = 0.0
        self._sweeping = False

    def of(self, case: ResearchCase) -> Inspection:
        attempt = _attempt(case)
        with self._lock:
            if not (found := self._kept.pop(attempt, None)):
                inside = self._worker.ask(lambda assessor: _inside(attempt, assessor))
                found = Inspection(
                    inside, {name: self._then(inside, methodcaller(name)) for name in VIEWS}
                )
            self._kept[attempt], self._used_at = found, time.monotonic()
            if not self._sweeping:
                self._sweeping = True
                threading.Thread(target=self._sweep, name="sweeper", daemon=True).start()
            # One that is still being worked out stays: its page would only ask for it again.
            finished = [key for key, one in self._kept.items() if len(one.done) == len(VIEWS)]
            for old in finished[:-KEPT]:
                del self._kept[old]
            return found

    def what_if(
        self, case: ResearchCase, other: ResearchCase | None, **changes: Any
    ) -> Future[Any]:
        own, theirs = self.of(case).inside, _attempt(other) if other else None
        return self._worker.ask(
            lambda assessor: own.result().what_if(
                content_of=_inside(theirs, assessor) if theirs else None, **changes
            )
        )

    def _sweep(self) -> None:
        """Drop inspections that are idle, or whose recordings are gone.

        It watches the files, since many calls, on any server, can delete a recording.
        """
        while True:
            time.sleep(SWEEP_SECONDS)
            with self._lock:
                idle = time.monotonic() > self._used_at + KEPT_SECONDS
                self._kept = {a: one for a, one in self._kept.items() if _exists(a) and not idle}
                if not self._kept:
                    self._sweeping = False
                    return

    def _then(self, inside: "Future[Inside]", view: Callable[["Inside"], T]) -> Future[T]:
        return self._worker.ask(lambda _: view(inside.result()))


def _inside(attempt: Attempt, assessor: "Assessor") -> "Inside":
    from engine.research.inside import Inside

    return Inside(tasks.with_samples(attempt), assessor)


def _attempt(case: ResearchCase) -> Attempt:
    if case.attempt is None:
        raise OracyError("Its recording is no longer kept, so it cannot be scored again.")
    return case.attempt


def _exists(attempt: Attempt) -> bool:
    return all(answer.audio and answer.audio.exists() for answer in attempt.answers)


def _why(error: BaseException) -> str:
    return str(error) if isinstance(error, OracyError) else "This could not be worked out."
