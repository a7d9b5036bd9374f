"""What a reader raises for a corpus that it cannot use."""

from engine.errors import OracyError


class CorpusError(OracyError):
    """Names the file, what was expected of it and what was found."""
