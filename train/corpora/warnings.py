"""Tell the user what a reader had to do without."""

import logging
from collections.abc import Collection


def warn(source: object, what: str, names: Collection[str], total: int) -> None:
    """Such as "dev: 2 of 90 recordings have no mark: a, b". With no names it says nothing."""
    if names:
        which = "all of them" if 1 < len(names) == total else ", ".join(names)
        logging.getLogger("oracy").warning(
            "Warning: %s: %d of %d %s: %s", source, len(names), total, what, which
        )
