"""Limit wrong passwords and join codes, so that no learner can lock out a whole class."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from engine.errors import InputError

SWEEP_SECONDS = 60


class ThrottledError(InputError):
    pass


@dataclass(frozen=True)
class ThrottleLimit:
    key: tuple[str, ...]
    wrong: int
    seconds: int


class LoginThrottle:
    """A try counts as wrong until it proves right, so many tries at once gain nothing."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._expiries: dict[tuple[str, ...], list[float]] = {}  # when each try stops counting
        self._swept = time.monotonic()

    def password(self, username: str, address: str, *, known: bool) -> AbstractContextManager[None]:
        """Count a try at a password, by username and never by address alone.

        A browser that is `known` to this account has a count of its own.
        """
        if known:
            return self._count_try(ThrottleLimit(("password", username, "known"), 8, 300))
        return self._count_try(
            ThrottleLimit(("password", username, address), 8, 300),
            ThrottleLimit(("password", username), 40, 3600),
        )

    def code(self, address: str) -> AbstractContextManager[None]:
        """Count a try at a join code.

        The limit is high: a class mistypes together, and a code has 49 bits.
        """
        return self._count_try(ThrottleLimit(("code", address), 120, 60))

    def reset(self, username: str) -> None:
        """Forget an account's wrong tries. Call it when the account gets a new password."""
        with self._lock:
            each = self._expiries.items()
            self._expiries = {key: own for key, own in each if key[:2] != ("password", username)}

    @contextmanager
    def _count_try(self, *limits: ThrottleLimit) -> Iterator[None]:
        with self._lock:
            now = time.monotonic()
            self._sweep(now)
            counts = [[t for t in self._expiries.get(limit.key, ()) if t > now] for limit in limits]
            each = list(zip(limits, counts, strict=True))
            if waits := [own[0] - now for limit, own in each if len(own) >= limit.wrong]:
                minutes = math.ceil(max(waits) / 60)
                raise ThrottledError(
                    f"Too many wrong tries. Wait {minutes} minute{'s' * (minutes > 1)}, "
                    "or ask your teacher for help."
                )
            for limit, own in each:
                self._expiries[limit.key] = [*own, now + limit.seconds]
        yield
        with self._lock:
            for limit in limits:
                if now + limit.seconds in (own := self._expiries.get(limit.key, [])):
                    own.remove(now + limit.seconds)

    def _sweep(self, now: float) -> None:
        if now > self._swept + SWEEP_SECONDS:
            self._expiries = {
                key: own for key, own in self._expiries.items() if own and own[-1] > now
            }
            self._swept = now
