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
MOVE, MOVED = "<move>", "<moved>"  # on the words that move, and before where they go
FORMS = {
    f"<{form}>": kind
    for kind, forms in {"NOUN": "NN NNS", "VERB": "VB VBZ VBD VBN VBG", "ADJ": "JJ JJR JJS"}.items()
    for form in forms.split()
}
ADVERB, ADJECTIVE = "<adverb>", "<adjective>"
FORM_TAGS = (*FORMS, ADVERB, ADJECTIVE)
ADVERB_ENDINGS = (("le", "ly"), ("y", "ily"), ("ic", "ically"), ("ll", "lly"), ("", "ly"))
ARTICLE = "a"  # stands for "an" too
MAX_MOVE = 8  # tokens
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

    def is_within(self, tokens: int, other: "Edit") -> bool:
        """Whether at most this many tokens part the two. With 0, they touch or overlap."""
        return self.end >= other.start - tokens and self.start <= other.end + tokens


def tokenise(text: str) -> list[Token]:
    return [Token(found[0], found.start()) for found in TOKEN.finditer(text)]


def ends_a_sentence(token: Token) -> bool:
    return token.text in (".", "?", "!")


def passages(tokens: Sequence[Token]) -> Iterator[slice]:
    """Split tokens into passages of as many whole sentences as fit."""
    start = 0
    while start < len(tokens):
        end = min(start + MAX_PASSAGE_TOKENS, len(tokens))
        if end < len(tokens):
            stops = (n + 1 for n in range(start, end) if ends_a_sentence(tokens[n]))
            end = max(stops, default=end)
        yield slice(start, end)
        start = end


def changed(word: str, tag: str) -> tuple[str, ...] | None:
    """Apply a tag to a word. Return None if it cannot apply."""
    if tag in FORM_TAGS:
        form = inflected(word, tag)
        return (form,) if form and form != word else None
    if tag == MOVE or (tag == word and word != ARTICLE):
        return None
    return () if tag == DELETE else (tag,)


@lru_cache(maxsize=20_000)
def inflected(word: str, form: str) -> str | None:
    """Look an inflection up in the lexicon. A guess could teach a word that does not exist."""
    if form in (ADVERB, ADJECTIVE):
        return _adverb(word) if form == ADVERB else _adjective(word)
    kind, name = FORMS[form], form.strip("<>")
    lemmas = getAllLemmas(word, kind).get(kind, ())
    # The forms of "be" depend on the person, and are words to the tagger.
    if not lemmas or lemmas[0] == "be":
        return None
    forms = getAllInflections(lemmas[0], kind)
    # A regular verb's participle is listed only as its past.
    spellings = forms.get(name) or (forms.get("VBD", ()) if name == "VBN" else ())
    return next((spelling for spelling in spellings if spelling in dictionary()), None)


def _adverb(word: str) -> str | None:
    made = (word.removesuffix(old) + new for old, new in ADVERB_ENDINGS if word.endswith(old))
    return next((one for one in made if getAllLemmas(one, "ADV")), None)


def _adjective(word: str) -> str | None:
    made = (word.removesuffix(new) + old for old, new in ADVERB_ENDINGS if word.endswith(new))
    return next((one for one in made if getAllLemmas(one, "ADJ")), None)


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
