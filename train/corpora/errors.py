"""What a reader raises for a corpus that it cannot use."""

import logging
from collections.abc import Collection

from engine.errors import OracyError


class CorpusError(OracyError):
    """Names the file, what was expected of it and what was found."""


class NoCorpusError(CorpusError):
    """The folder does not hold this corpus, or this split of it, at all."""


def warn(source: object, what: str, names: Collection[str], total: int) -> None:
    """Such as "dev: 2 of 90 recordings have no mark: a, b". With no names it says nothing."""
    if names:
        which = "all of them" if 1 < len(names) == total else ", ".join(names)
        logging.getLogger("oracy").warning(
            "Warning: %s: %d of %d %s: %s", source, len(names), total, what, which
        )
