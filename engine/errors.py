"""The base of every error whose message is written for the person at the keyboard."""

from pydantic import ValidationError


class OracyError(Exception):
    """The commands print it, with no traceback, and exit with status 2."""


class InputError(OracyError):
    """What was typed, sent or asked for cannot be done. Nothing is wrong with Oracy."""


def explain(error: ValidationError) -> str:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    return (f"{place}: " if place else "") + first["msg"].removeprefix("Value error, ")
