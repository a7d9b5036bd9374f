"""What storage refuses, in words for the person who asked."""

from engine.errors import OracyError


class StorageError(OracyError):
    pass


class NotFoundError(StorageError):
    """Also raised for what belongs to somebody else, so that nobody learns that it exists."""


class TooLargeError(StorageError):
    pass


class ChangedError(StorageError):
    """Somebody else got there first."""


class TooOftenError(StorageError):
    pass


class UnavailableError(StorageError):
    def __init__(self) -> None:
        super().__init__("Oracy cannot reach its database just now. Try again on this page.")


class DiskError(StorageError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"This was not saved, because Oracy could not write to its disk ({cause}). "
            "Make room there, then try again on this page."
        )
