"""Hash and check passwords, and make join codes and tokens."""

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
_hashing_slots = threading.Semaphore(2)  # or a class signing in at once would take 2 GB


def checked_hash(password: str, username: str) -> str:
    """Hash a password that somebody chose, or refuse it as too weak."""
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
    with _hashing_slots:
        return _hasher.hash(_bytes(password))


def matches(stored: str | None, password: str) -> bool:
    """Check a password. It takes as long with no hash, so timing reveals no usernames."""
    against = stored or _dummy_hash()
    try:
        with _hashing_slots:
            return _hasher.verify(against, _bytes(password))
    except VerifyMismatchError:
        return False


def legible(groups: int, size: int) -> str:
    return "-".join("".join(secrets.choice(LEGIBLE) for _ in range(size)) for _ in range(groups))


def token() -> str:
    return secrets.token_urlsafe()


def digest(secret: str) -> str:
    """Hash a token for storing, so that a copy of the database lets nobody in."""
    return hashlib.sha256(_bytes(secret)).hexdigest()


def _bytes(text: str) -> bytes:
    return unicodedata.normalize("NFKC", text).encode(errors="replace")


@cache
def _dummy_hash() -> str:
    return hashed(token())
