"""Progress bars, on standard error."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    # A log file gets a line now and then, where a terminal gets a moving bar.
    interval = 0.2 if sys.stderr.isatty() else 30
    return tqdm(items, doing, total, mininterval=interval, maxinterval=60)
