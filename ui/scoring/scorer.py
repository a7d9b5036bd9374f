"""What the pages know of whoever scores for them."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from engine.bundle import Bundle
from storage.attempts.queue import Queue
from storage.attempts.recordings import Recording

if TYPE_CHECKING:
    from engine.assessor import Assessor

T = TypeVar("T")
# Two threads that import torch and transformers at once can each find the other's half done.
IMPORTING = threading.Lock()


class BackgroundScorer(threading.Thread, ABC):
    def __init__(self, queue: Queue, bundle: Bundle) -> None:
        super().__init__(name="scorer", daemon=True)
        self._queue, self._bundle = queue, bundle
        self._wake = threading.Event()
        self.changes = 0  # rises when a waiting page may have news, so that few ask the database

    @property
    @abstractmethod
    def status(self) -> str:
        """Why nothing can be scored just now; empty if it can."""

    @abstractmethod
    def ask(self, job: "Callable[[Assessor], T]") -> Future[T]:
        """Runs it with the models, in turn."""

    @cached_property
    def fingerprint(self) -> str:
        return self._bundle.fingerprint()

    def wake(self) -> None:
        """After an attempt is queued."""
        self._wake.set()

    def expect(self, recording: Recording, *, whole: bool) -> None:
        """After more of a recording has arrived."""


def load(bundle: Bundle) -> "Assessor":
    with IMPORTING:  # takes seconds, so not before the page is up
        from transformers.utils.logging import disable_progress_bar

        from engine.assessor import Assessor

    disable_progress_bar()  # the pages show a download's
    return Assessor(bundle)
