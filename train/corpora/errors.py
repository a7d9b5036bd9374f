"""The errors and warnings of the corpus readers."""

import logging
from collections.abc import Collection

from engine.errors import OracyError


class CorpusError(OracyError):
    """A corpus cannot be used. The message names the file, what was expected and what was found."""


class NoCorpusError(CorpusError):
    """The folder does not hold this corpus, or this split of it, at all."""


def warn(source: object, what: str, names: Collection[str], total: int) -> None:
    """Log a warning such as "dev: 2 of 90 recordings have no mark: a, b", if there are `names`."""
    if names:
        which = "all of them" if 1 < len(names) == total else ", ".join(names)
        logging.getLogger("oracy").warning(
            "Warning: %s: %d of %d %s: %s", source, len(names), total, what, which
        )
