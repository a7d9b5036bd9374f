"""`oracy worker`: Celery processes that score for an app on another machine, or on this one."""

import logging
import os
import signal
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from engine.bundle import Bundle
from engine.errors import OracyError
from engine.grammar.patterns.rulebook import rulebook
from engine.runtime import memory
from storage.attempts.queue import LONGEST_JOB, Queue
from storage.db.database import Database, default_home, default_url
from storage.db.postgres import MARKER, URL_VARIABLE
from ui import tasks
from ui.scoring.broker import REDIS_VARIABLE, TASK, Broker, default_redis
from ui.scoring.scorer import load

if TYPE_CHECKING:
    from ui.scoring.jobs import JobRunner

log = logging.getLogger("oracy")

FIRST_START_SECONDS = 6 * 3600  # it may download the models


class WorkerProcess:
    """One process that scores.

    Celery's main process, which never loads a model, forks these and replaces any that dies.
    """

    def __init__(self, database: Database, bundle: Bundle, threads: int) -> None:
        self._database, self._bundle, self._threads = database, bundle, threads

    def start(self, **_: object) -> None:
        try:
            self._jobs.assessor.explainer  # noqa: B018 - loaded now, and not during a job
        except Exception as error:  # tried again with the next message
            log.error("Not every model could be loaded. %s", error)
        else:
            log.info("Ready to score")

    def take_a_job(self) -> None:
        jobs = self._jobs
        if job := jobs.queue.take():
            log.info("%s attempt %s", "Explaining" if job.scored else "Scoring", job.id)
            # A service manager signals every process. This one stops when Celery's own tells it to.
            usual = signal.signal(signal.SIGTERM, signal.SIG_IGN)
            try:
                jobs.do(job)
            finally:
                signal.signal(signal.SIGTERM, usual)
            memory.release()

    @cached_property
    def _jobs(self) -> "JobRunner":
        import torch

        from ui.scoring.jobs import JobRunner

        torch.set_num_threads(self._threads)
        return JobRunner(Queue(self._database), load(self._bundle), self._bundle.fingerprint())


def work(bundle_folder: Path | None, processes: int, threads: int | None) -> None:
    if not ((redis := default_redis()) and default_url()):
        raise OracyError(f"A worker needs {URL_VARIABLE}, {REDIS_VARIABLE} and ORACY_HOME")
    if not hasattr(os, "fork"):
        raise OracyError("Celery does not run workers on Windows. Use Linux, or WSL")
    if not ((home := default_home()) / MARKER).exists():
        raise OracyError(
            f"{home} is not the folder of a school on PostgreSQL. Set ORACY_HOME to the shared "
            "folder, and run `oracy move` or `oracy serve` before the first worker"
        )
    rulebook()
    tasks.bank()  # a mistake in either is told now, and fails no job
    bundle, database = Bundle.open(bundle_folder), Database.default()
    celery = Broker(redis, database, bundle.fingerprint()).celery
    database.engine.dispose()  # a connection must not be shared with a fork
    process = WorkerProcess(database, bundle, threads or max(_cores() // processes, 1))

    from celery.signals import worker_process_init

    @celery.task(name=TASK, time_limit=LONGEST_JOB.total_seconds(), shared=False)  # type: ignore[untyped-decorator]
    def take_a_job() -> None:
        process.take_a_job()

    worker_process_init.connect(process.start, weak=False)
    celery.conf.update(worker_proc_alive_timeout=FIRST_START_SECONDS, worker_redirect_stdouts=False)
    log.propagate = False  # Celery gives the root logger a handler of its own
    log.info("Working with the models %s (%s)", bundle.manifest.name, bundle.fingerprint())
    alone = {f"without_{talk}": True for talk in ("gossip", "mingle", "heartbeat")}
    celery.Worker(
        concurrency=processes, pool="prefork", loglevel="WARNING", quiet=True, **alone
    ).start()


def _cores() -> int:
    physical = psutil.cpu_count(logical=False) or 1
    return (
        min(physical, len(os.sched_getaffinity(0)))
        if hasattr(os, "sched_getaffinity")
        else physical
    )
