"""What storage refuses, in words for the person who asked."""

from engine.errors import OracyError


class StorageError(OracyError):
    pass


class NotFoundError(StorageError):
    """Also raised for what belongs to somebody else, so that nobody learns that it exists."""


class TooLargeError(StorageError):
    pass
