"""A transcript's tokens, and the edits that the tagger can make to them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from lemminflect import getAllInflections, getAllLemmas

from engine.phones.lexicon import dictionary
from engine.text.arpabet import is_vowel
from engine.text.readings import plain, spoken_words

# What can become of a token, besides another word or one of FORMS. OTHER is a change that no tag
# can write: the tagger learns to see it, and stays silent there.
KEEP, OTHER, DELETE = "<keep>", "<other>", "<delete>"
FORMS = {"<NN>": "NOUN", "<NNS>": "NOUN"} | {
    f"<{form}>": "VERB" for form in ("VB", "VBZ", "VBD", "VBN", "VBG")
}
ARTICLE = "a"  # stands for "an" too
PERSONS = {
    pronoun: person
    for person in ("i me my", "we us our", "you your", "he him his", "she her", "they them their")
    for pronoun in person.split()
}
# JLE's annotators put an article in "go to university", as an American might.
BARE_PLACES = frozenset("bed church class college hospital prison school university work".split())
MAX_PASSAGE_TOKENS = 80
MAX_TOKEN_CHARACTERS = 30
TOKEN = re.compile(r"\[\w+\]|\w+(?:['’.,:-]\w+)*|\S")


@dataclass(frozen=True)
class Token:
    text: str
    start: int  # its place among the transcript's characters

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def word(self) -> str:
        """The form in which edits compare it: lower case, with no accents."""
        return plain(self.text)

    @cached_property
    def is_word(self) -> bool:
        return any(map(str.isalnum, self.text))


@dataclass(frozen=True)
class Edit:
    """Tokens `start` to `end` become `words`, in lower case."""

    start: int
    end: int
    words: tuple[str, ...]


def tokenise(text: str) -> list[Token]:
    return [Token(found[0], found.start()) for found in TOKEN.finditer(text)]


def passages(tokens: Sequence[Token]) -> Iterator[slice]:
    """Split tokens into passages of as many whole sentences as fit."""
    start = 0
    while start < len(tokens):
        end = min(start + MAX_PASSAGE_TOKENS, len(tokens))
        if end < len(tokens):
            stops = (n + 1 for n in range(start, end) if tokens[n].text in ".?!")
            end = max(stops, default=end)
        yield slice(start, end)
        start = end


def is_needless(edit: Edit, tokens: Sequence[Token]) -> bool:
    """Whether an edit changes who is meant, a comparison, or a correct idiom."""
    old = {PERSONS.get(token.word) for token in tokens[edit.start : edit.end]} - {None}
    new = set(map(PERSONS.get, edit.words)) - {None}
    if old and new - old:
        return True
    gone, *after = [token.word for token in tokens[edit.start : edit.start + 2]] or [""]
    if gone in ("more", "most") and (edit.end - edit.start, edit.words) == (1, ()):
        return not "".join(after).endswith(("er", "est", "worse", "worst"))  # as in "more bigger"
    around = [token.word for token in tokens[max(edit.start - 1, 0) : edit.end + 1]]
    idiom = len(around) == 2 and around[0] in ("to", "at", "in") and around[1] in BARE_PLACES
    return idiom and edit.words in (("a",), ("the",))


def changed(word: str, tag: str) -> tuple[str, ...] | None:
    """Apply a tag to a word. Return None if it cannot apply."""
    if tag in FORMS:
        form = inflected(word, tag)
        return (form,) if form and form != word else None
    if tag == word and word != ARTICLE:
        return None
    return () if tag == DELETE else (tag,)


@lru_cache(maxsize=20_000)
def inflected(word: str, form: str) -> str | None:
    """Look an inflection up in the lexicon. A guess could teach a word that does not exist."""
    kind, name = FORMS[form], form.strip("<>")
    lemmas = getAllLemmas(word, kind).get(kind, ())
    if (
        not lemmas or lemmas[0] == "be"
    ):  # its forms depend on the person, and are words to the tagger
        return None
    forms = getAllInflections(lemmas[0], kind)
    # A regular verb's participle is listed only as its past.
    spellings = forms.get(name) or (forms.get("VBD", ()) if name == "VBN" else ())
    return next((spelling for spelling in spellings if spelling in dictionary()), None)


def with_articles(words: Sequence[str], following: str) -> tuple[str, ...]:
    """Change "a" to "an" wherever a vowel sound comes next."""
    return tuple(
        "an" if word == ARTICLE and _starts_with_vowel(after) else word
        for word, after in zip(words, [*words[1:], following], strict=False)
    )


def _starts_with_vowel(written: str) -> bool:
    word = next(iter(spoken_words(written)), "")
    ways = dictionary().get(word)
    return is_vowel(ways[0][0]) if ways else word.startswith(tuple("aeio"))
