"""Look up a roster's headings and labels in `data/roster_words.toml`."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from engine.files.text_files import TomlTable, read_toml, validated

FILE = Path(__file__).parents[2] / "data/roster_words.toml"
MAX_HEADING_CHARACTERS = 80
MIN_ABBREVIATION_LETTERS = 4
BRACKETED = re.compile(r"\(.*?\)|\[.*?]|（.*?）")


class HeadingWords(TomlTable):
    name: list[str]
    learner: list[str]
    first: list[str]
    last: list[str]
    before_last: list[str]
    second_last: list[str]
    id: list[str]
    email: list[str]
    username: list[str]
    role: list[str]


class OtherWords(TomlTable):
    joining: list[str]
    headings_or_names: list[str]
    suffixes: list[str]
    no_id: list[str]
    asking: list[str]
    details: list[str]
    relatives: list[str]
    honorifics: list[str]
    not_names: list[str]
    test_students: list[str]
    groups: list[str]


class MemberWords(TomlTable):
    learners: list[str]
    staff: list[str]
    status: list[str]
    current: list[str]
    former: list[str]


class SummaryWords(TomlTable):
    certain: list[str]
    or_names: list[str]
    with_these: list[str]


class RosterWords(TomlTable):
    headings: HeadingWords
    words: OtherWords
    members: MemberWords
    summaries: SummaryWords
    encodings: dict[str, list[str]]


class Heading(NamedTuple):
    kind: str  # a list under [headings], or "first_last" or "last_first" for both in one cell
    rank: int  # the lower is preferred


def plain(text: str) -> str:
    """Remove capitals, accents, spaces and punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return "".join(filter(str.isalnum, letters))


def words_of(name: str) -> list[str]:
    return [word for word in map(plain, re.split(r"[\s\d:：=.,/()%-]+", name)) if word]


@cache
def listed(table: str, name: str) -> frozenset[str]:
    return frozenset(map(plain, _tables()[table][name]))


def mentions(cell: str, name: str) -> bool:
    """Whether a word of the cell is in the list called `name` under [words]."""
    return not listed("words", name).isdisjoint(words_of(re.sub(r"['’]s\b|_", " ", cell)))


def encodings_of(headings: Iterable[str]) -> set[str]:
    """Give the encodings that go with the language of these headings."""
    words = {word for cell in headings for word in words_of(cell)}
    return {name for name in _tables()["encodings"] if words & listed("encodings", name)}


def is_east_asian(text: str) -> bool:
    """Whether it is in Chinese, Japanese or Korean script, where the last name comes first."""
    return bool(text) and all(unicodedata.east_asian_width(s) == "W" for s in text if s != " ")


def mostly(answers: Iterable[object]) -> bool:
    every = [*map(bool, answers)]
    return sum(every) > len(every) / 2


@lru_cache(maxsize=4096)
def heading(cell: str) -> Heading | None:
    if len(cell) > MAX_HEADING_CHARACTERS:
        return None
    bare = re.sub(r"['’]s\b", "", BRACKETED.sub("", cell))
    found = _headings().get(plain(bare)) or _both_names(bare) or _asked(bare) or _abbreviated(bare)
    if found is None and (translated := re.fullmatch(r"([^/]+)/([^/]+)", bare)):  # "氏名 / Name"
        one, other = (_headings().get(plain(half)) for half in translated.groups())
        found = one if one and other and one.kind == other.kind else None
    if found and found.kind in ("name", "learner"):
        # "Name (First, Last)" tells the order.
        inside = (_both_names(words[1:-1]) for words in BRACKETED.findall(cell))
        return next(filter(None, inside), found)
    return found


def _asked(cell: str) -> Heading | None:
    """Read a heading that is a form's question, such as "What is your name?"."""
    letters = plain(cell)
    rests = (letters[len(s) :] for s in sorted(listed("words", "asking")) if letters.startswith(s))
    return next(filter(None, (_headings().get(rest) or _both_names(rest) for rest in rests)), None)


def _abbreviated(cell: str) -> Heading | None:
    """Read a shortened heading, such as "Prén." or "Nachn."."""
    if not cell.endswith(".") or len(start := plain(cell)) < MIN_ABBREVIATION_LETTERS:
        return None
    parts = [
        k for k in ("first", "last") if any(w.startswith(start) for w in listed("headings", k))
    ]
    return Heading(parts[0], len(_headings())) if len(parts) == 1 else None


def _both_names(cell: str) -> Heading | None:
    """Read a heading for both names: "Last name, First name", "Nombre y apellidos"."""
    letters = plain(cell)
    for cut in range(1, len(letters)):
        if not (one := _headings().get(letters[:cut])):
            continue
        for joining in ("", *sorted(listed("words", "joining"))):
            other = _headings().get(letters[cut:].removeprefix(joining))
            match one.kind, other and other.kind:
                case ("last", "first" | "name") | ("name", "first"):
                    return Heading("last_first", 0)
                case ("first" | "name", "last") | ("first", "name"):
                    return Heading("first_last", 0)
    return None


@cache
def _headings() -> dict[str, Heading]:
    table = _tables()["headings"]
    found: dict[str, Heading] = {}
    for kind, words in table.items():
        for rank, word in enumerate(words):
            found.setdefault(plain(word), Heading(kind, rank))
    for word, known in list(found.items()):
        for who in map(plain, table["learner"] if known.kind != "learner" else ()):
            for longer in (who + word, word + who, f"{word}of{who}", f"{word}ofthe{who}"):
                found.setdefault(longer, known)
    for who in map(plain, table["learner"]):
        for number in ("number", "no", "nr", "num"):
            found.setdefault(who + number, Heading("id", 1))
    return found


@cache
def _tables() -> dict[str, dict[str, list[str]]]:
    return validated(FILE, read_toml(FILE), RosterWords).model_dump()
