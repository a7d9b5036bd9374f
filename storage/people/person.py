"""The person who is acting. Every call on recordings, attempts and classes takes one."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Self

from anyascii import anyascii

from engine.errors import InputError
from storage.db.tables import PersonRow, Role

MAX_NAME_CHARACTERS = 60


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    role: Role = "learner"
    username: str | None = None  # whoever has one must sign in
    child: bool = False  # a teacher, and not they, may agree to research
    agreed: bool = False  # to researchers seeing their attempts
    blind: bool = False  # a teacher who marks before seeing the model's result
    stopped: bool = False  # they have said no to research themselves

    @classmethod
    def of(cls, row: PersonRow) -> Self:
        agreed, stopped = row.agreed_at is not None, row.stopped_at is not None
        return cls(row.id, row.name, row.role, row.username, row.child, agreed, row.blind, stopped)


def tidy(typed: str) -> str:
    return unicodedata.normalize("NFC", " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", typed).split()))


def unaccented(name: str) -> str:
    """Spell a name in lower-case Latin letters, for sorting and matching."""
    return anyascii(name).lower()


def checked_name(typed: str) -> str:
    name = tidy(typed)
    if not (any(map(str.isalnum, name)) and len(name) <= MAX_NAME_CHARACTERS):
        raise InputError(f"Type a name of 1 to {MAX_NAME_CHARACTERS} letters.")
    return name
