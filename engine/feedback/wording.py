"""How feedback names words and sounds, and the data files that hold its sentences."""

from collections.abc import Iterable, Sequence

from engine.files.data_files import data
from engine.result import Phone, Word
from engine.text.words import quotable

MAX_NAMED = 3


def sound(phone: Phone) -> str:
    """Its entry in sounds.toml: with its stress, where that makes it another sound."""
    stressed = f"{phone.phone}{phone.stress}"
    return stressed if stressed in data("sounds") else phone.phone


def symbol(sound: str) -> str:
    return data("sounds")[sound]["ipa"]


def ipa(phone: Phone) -> str:
    return symbol(sound(phone))


def name(word: Word) -> str:
    """With nothing in it that could end its quotation."""
    return quotable(word.text)


def names(words: Iterable[Word]) -> tuple[str, ...]:
    return tuple({name(word).lower(): name(word) for word in words}.values())[:MAX_NAMED]


def listed(items: Sequence[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def quoted(words: Sequence[str]) -> str:
    return listed([f'"{word}"' for word in words])


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
