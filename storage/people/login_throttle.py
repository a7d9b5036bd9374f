"""Limits on guessing passwords and join codes, which one learner cannot turn on the whole class."""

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
    about: tuple[str, ...]
    wrong: int
    seconds: int


class LoginThrottle:
    """A guess counts from its start, so that many at once gain nothing, until it proves right."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._lapses: dict[tuple[str, ...], list[float]] = {}  # when each guess stops counting
        self._swept = time.monotonic()

    def password(self, username: str, address: str, *, known: bool) -> AbstractContextManager[None]:
        """Never by address alone. A browser that is `known` to this account has its own count."""
        if known:
            return self._guess(ThrottleLimit(("password", username, "known"), 8, 300))
        return self._guess(
            ThrottleLimit(("password", username, address), 8, 300),
            ThrottleLimit(("password", username), 40, 3600),
        )

    def code(self, address: str) -> AbstractContextManager[None]:
        """Generous, since a class mistypes together and a code has 49 bits."""
        return self._guess(ThrottleLimit(("code", address), 120, 60))

    def reset(self, username: str) -> None:
        """When it has a new password."""
        with self._lock:
            each = self._lapses.items()
            self._lapses = {key: own for key, own in each if key[:2] != ("password", username)}

    @contextmanager
    def _guess(self, *limits: ThrottleLimit) -> Iterator[None]:
        with self._lock:
            now = time.monotonic()
            self._sweep(now)
            counts = [[t for t in self._lapses.get(limit.about, ()) if t > now] for limit in limits]
            each = list(zip(limits, counts, strict=True))
            if waits := [own[0] - now for limit, own in each if len(own) >= limit.wrong]:
                minutes = math.ceil(max(waits) / 60)
                raise ThrottledError(
                    f"Too many wrong tries. Wait {minutes} minute{'s' * (minutes > 1)}, "
                    "or ask your teacher for help."
                )
            for limit, own in each:
                self._lapses[limit.about] = [*own, now + limit.seconds]
        yield
        with self._lock:
            for limit in limits:
                if now + limit.seconds in (own := self._lapses.get(limit.about, [])):
                    own.remove(now + limit.seconds)

    def _sweep(self, now: float) -> None:
        if now > self._swept + SWEEP_SECONDS:
            self._lapses = {key: own for key, own in self._lapses.items() if own and own[-1] > now}
            self._swept = now
