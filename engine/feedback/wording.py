"""Name words and sounds in feedback."""

from collections.abc import Iterable, Sequence

from engine.files.data_files import data
from engine.result import Phone, Word
from engine.text.words import quotable

MAX_NAMED = 3


def sound(phone: Phone) -> str:
    """Return a phone's key in sounds.toml. It has the stress, where that makes another sound."""
    stressed = f"{phone.phone}{phone.stress}"
    return stressed if stressed in data("sounds") else phone.phone


def symbol(sound: str) -> str:
    return data("sounds")[sound]["ipa"]


def ipa(phone: Phone) -> str:
    return symbol(sound(phone))


def name(word: Word) -> str:
    """Return a word's text in a form that can be put in quotation marks."""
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
