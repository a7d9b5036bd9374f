"""What a reader raises for a corpus that it cannot use."""

from engine.errors import OracyError


class CorpusError(OracyError):
    """Names the file, what was expected of it and what was found."""


class NoCorpusError(CorpusError):
    """The folder does not hold this corpus, or this split of it, at all."""
