"""Renew a job's lease while it runs."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from storage.attempts.leases import LEASE, LONGEST_JOB
from storage.errors import StorageError


@contextmanager
def renewing_lease(hold: Callable[[], None]) -> Iterator[None]:
    over, latest = threading.Event(), time.monotonic() + LONGEST_JOB.total_seconds()

    def renew() -> None:
        while not over.wait(LEASE.total_seconds() / 5) and time.monotonic() < latest:
            with suppress(StorageError):  # there are more chances before it lapses
                hold()

    threading.Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield
    finally:
        over.set()
