"""Storage's errors. Each message is written for the person who made the request."""

from engine.errors import InputError, OracyError


class NotFoundError(InputError):
    """Also raised for what belongs to somebody else, so that nobody learns that it exists."""


class TooLargeError(InputError):
    """A file is over the size limit, or its owner is over their quota."""


class ChangedError(InputError):
    """What the page showed has changed since it was opened."""


class TooOftenError(InputError):
    """A person is over a rate limit."""


class StorageError(OracyError):
    """A fault of the database, the disk or the stored data. Bad input is an `InputError`."""


class UnavailableError(StorageError):
    def __init__(self) -> None:
        super().__init__("Oracy cannot reach its database just now. Try again on this page.")


class DiskError(StorageError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"This was not saved, because Oracy could not write to its disk ({cause}). "
            "Make room there, then try again on this page."
        )
