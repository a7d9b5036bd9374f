"""Passwords, and the codes and tokens that stand in for them."""

import hashlib
import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from engine.errors import InputError

MIN_CHARACTERS, MAX_CHARACTERS = 8, 200
MIN_DIFFERENT = 5
OBVIOUS = ("password", "12345678", "qwertyui", "abcdefgh", "iloveyou", "87654321")
LEGIBLE = "abcdefghjkmnpqrstuvwxyz23456789"  # none that looks like another on paper

_hasher = PasswordHasher()  # Argon2id, as RFC 9106 recommends for 64 MiB
_turns = threading.Semaphore(2)  # or a class signing in at once would take 2 GB


def chosen(password: str, username: str) -> str:
    """Its hash, if it is good enough."""
    plain = password.casefold()
    if not MIN_CHARACTERS <= len(password) <= MAX_CHARACTERS:
        raise InputError(f"Use a password of {MIN_CHARACTERS} to {MAX_CHARACTERS} characters.")
    guessable = (
        word in plain and len(plain) < len(word) + MIN_DIFFERENT for word in (*OBVIOUS, username)
    )
    if len(set(plain)) < MIN_DIFFERENT or any(guessable):
        raise InputError("That password is too easy to guess. Try two or three words.")
    return hashed(password)


def hashed(password: str) -> str:
    with _turns:
        return _hasher.hash(_bytes(password))


def matches(stored: str | None, password: str) -> bool:
    """Takes as long with no hash, so that the time does not tell which usernames exist."""
    against = stored or _nobodys()
    try:
        with _turns:
            return _hasher.verify(against, _bytes(password))
    except VerifyMismatchError:
        return False


def legible(groups: int, size: int) -> str:
    return "-".join("".join(secrets.choice(LEGIBLE) for _ in range(size)) for _ in range(groups))


def token() -> str:
    return secrets.token_urlsafe()


def digest(secret: str) -> str:
    """What is stored of a token, so that a copy of the database lets nobody in."""
    return hashlib.sha256(_bytes(secret)).hexdigest()


def _bytes(text: str) -> bytes:
    return unicodedata.normalize("NFKC", text).encode(errors="replace")


@cache
def _nobodys() -> str:
    return hashed(token())
