"""The thread that loads the models behind the pages, and then works through the queue."""

import logging
import threading
from typing import TYPE_CHECKING

from engine import backbones
from engine.bundle import Bundle
from engine.errors import OracyError
from storage.queue import Queue

if TYPE_CHECKING:
    from engine.assessor import Assessor

log = logging.getLogger("oracy")

RETRY_SECONDS = 20


class Worker(threading.Thread):
    def __init__(self, queue: Queue, bundle: Bundle) -> None:
        super().__init__(name="scorer", daemon=True)
        self._queue, self._bundle = queue, bundle
        self._wake = threading.Event()
        self._ready, self._problem = False, ""

    @property
    def status(self) -> str:
        """Why nothing can be scored yet; empty once it can."""
        if self._ready:
            return ""
        if self._problem:
            return self._problem
        if megabytes := backbones.unfinished_bytes() // 10**6:
            return f"Downloading the models, this once only ({megabytes} MB of this one so far)."
        return "Loading the models."

    def wake(self) -> None:
        self._wake.set()

    def run(self) -> None:
        assessor = self._load()
        fingerprint = self._bundle.fingerprint()
        self._ready = True
        log.info("Ready to score")
        while True:
            self._wake.clear()
            try:
                self._queue.recover()
                while self._score_next(assessor, fingerprint):
                    pass
            except Exception:  # such as a full disk: the attempts are safe, and wait
                log.exception("The queue could not be updated")
            self._wake.wait(RETRY_SECONDS)

    def _load(self) -> "Assessor":
        while True:
            self._problem = ""
            try:
                from engine.assessor import Assessor  # takes seconds, so not before the page is up

                return Assessor(self._bundle)
            except Exception as error:
                self._problem = f"The models could not be loaded; trying again soon. {error}"
                log.error(self._problem, exc_info=not isinstance(error, OracyError))
            self._wake.clear()
            self._wake.wait(RETRY_SECONDS)

    def _score_next(self, assessor: "Assessor", fingerprint: str) -> bool:
        saved = self._queue.take()
        if saved is None:
            return False
        try:
            paths = {r.position: r.path for r in saved.recordings if r.position is not None}
            result = assessor.assess(saved.task.attempt(saved.id, paths))
        except Exception as error:
            log.exception("Scoring attempt %s failed", saved.id)
            self._queue.fail(saved.id, repr(error))
        else:
            self._queue.finish(saved.id, result, fingerprint)
        return True
