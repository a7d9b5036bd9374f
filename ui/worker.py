"""The thread that loads the models behind the pages, and then works through the queue."""

import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from engine import backbones
from engine.bundle import Bundle
from engine.errors import OracyError
from storage.queue import Queue

if TYPE_CHECKING:
    from engine.assessor import Assessor
    from engine.explainer import Scores

log = logging.getLogger("oracy")

T = TypeVar("T")
RETRY_SECONDS = 20
# Two threads that import torch and transformers at once can each find the other's half done.
IMPORTING = threading.Lock()


class Worker(threading.Thread):
    def __init__(self, queue: Queue, bundle: Bundle) -> None:
        super().__init__(name="scorer", daemon=True)
        self._queue, self._bundle = queue, bundle
        self._wake = threading.Event()
        self._ready, self._problem = False, ""
        self._unexplained: dict[str, Scores] = {}  # by attempt, oldest first
        self._downloaded: bool | None = None  # the feedback's models; None while under way
        self._preloaded = False
        self._asked: deque[tuple[Callable[[Assessor], Any], Future[Any]]] = deque()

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

    @cached_property
    def fingerprint(self) -> str:
        return self._bundle.fingerprint()

    def wake(self) -> None:
        self._wake.set()

    def ask(self, job: "Callable[[Assessor], T]") -> Future[T]:
        """Runs it with the models, in turn, when no learner is waiting for scores."""
        self._asked.append((job, future := Future[T]()))
        self.wake()
        return future

    def run(self) -> None:
        assessor = self._load()
        self._ready = True
        log.info("Ready to score")
        self._download()
        while True:
            self._wake.clear()
            try:
                self._work(assessor, self.fingerprint)
            except Exception:  # such as a full disk: the attempts are safe, and wait
                log.exception("The queue could not be worked through")
            self._wake.wait(RETRY_SECONDS)

    def _load(self) -> "Assessor":
        while True:
            self._problem = ""
            try:
                with IMPORTING:  # takes seconds, so not before the page is up
                    from engine.assessor import Assessor

                return Assessor(self._bundle)
            except Exception as error:
                self._problem = f"The models could not be loaded; trying again soon. {error}"
                log.error(self._problem, exc_info=not isinstance(error, OracyError))
            self._wake.clear()
            self._wake.wait(RETRY_SECONDS)

    def _work(self, assessor: "Assessor", fingerprint: str) -> None:
        """Everybody's scores come before anybody's feedback."""
        if not self._unexplained:
            self._queue.recover()
        while (
            self._score_next(assessor, fingerprint)
            or self._explain_next(assessor, fingerprint)
            or self._answer_next(assessor)
        ):
            pass

    def _answer_next(self, assessor: "Assessor") -> bool:
        if not self._asked:
            return False
        job, future = self._asked.popleft()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job(assessor))
            except Exception as error:
                if not isinstance(error, OracyError):
                    log.exception("A researcher's request failed")
                future.set_exception(error)
        return True

    def _score_next(self, assessor: "Assessor", fingerprint: str) -> bool:
        saved = self._queue.take()
        if saved is None:
            return False
        self._unexplained.pop(saved.id, None)  # from before a word was fixed
        try:
            scores = assessor.score(saved.for_scoring)
        except Exception as error:
            log.exception("Scoring attempt %s failed", saved.id)
            self._queue.fail(saved.id, repr(error))
        else:
            final = scores.assessment.status == "refused" or saved.parent_id is not None
            self._queue.save(saved.id, scores.composed(), fingerprint, final=final)
            if not final:
                self._unexplained[saved.id] = scores
        return True

    def _explain_next(self, assessor: "Assessor", fingerprint: str) -> bool:
        if self._downloaded is None:
            return False
        if not self._unexplained:
            if self._downloaded and not self._preloaded:
                self._preloaded = True
                _ = assessor.explainer  # loaded now, while nobody is waiting
            return False
        attempt_id = next(iter(self._unexplained))
        scores = self._unexplained.pop(attempt_id)
        result = scores.composed()
        try:
            if self._downloaded:
                result = assessor.explainer.explain(scores)
            else:
                self._download()  # for the next attempt
        except Exception:
            log.exception(
                "The feedback for attempt %s is composed, with no corrections", attempt_id
            )
        self._queue.save(attempt_id, result, fingerprint, final=True)
        return True

    def _download(self) -> None:
        def fetch() -> None:
            from engine import narrator, voice
            from engine.explainer import Explainer

            with suppress(OracyError):  # tried again when it is first asked to speak
                voice.download(narrator.VOICE)
            try:
                Explainer.download(self._bundle)
                self._downloaded = True
            except Exception as error:  # whatever it is, no attempt may wait for ever
                log.error("Feedback is composed, with no corrections, for now. %s", error)
                self._downloaded = False
            self.wake()

        self._downloaded = None
        threading.Thread(target=fetch, name="downloader", daemon=True).start()
