"""Tell a place inside a clause from one between two.

Whisper punctuates where it hears a pause, so the words on either side count for more.
"""

import re
from collections.abc import Sequence
from itertools import product

from engine.text.readings import plain

DETERMINERS = frozenset("a an the my your our their its every".split())
SUBJECTS = frozenset(
    """i he she we they i'm i've i'll i'd he's he'll he'd she's she'll she'd we're we've we'll we'd
    they're they've they'll they'd you're you've you'll you'd it's that's there's""".split()
)
AUXILIARIES = frozenset(
    """am is are was were be been have has had do does did can could will would should must might
    isn't aren't wasn't weren't haven't hasn't don't doesn't didn't can't cannot couldn't won't
    wouldn't""".split()
)
PREPOSITIONS = frozenset("of to in on at for from with by about into as".split())
CONJUNCTIONS = frozenset("and but or because if although unless whereas than".split())

CANNOT_END = DETERMINERS | SUBJECTS | CONJUNCTIONS | {"very", "which", "whose"}
SELDOM_END = AUXILIARIES | PREPOSITIONS | {"his", "when", "where", "while", "who"}
CANNOT_BEGIN = frozenset("of than am is are was were be been has me him us them".split())
OFTEN_BEGIN = (SUBJECTS | CONJUNCTIONS) - {"than"} | frozenset(
    "so then when where while which who since until however yes yeah ok okay".split()
)
MAY_BEGIN = DETERMINERS | frozenset(
    "it you there this that what maybe now well oh actually".split()
)
OPENINGS = {("of", "course"), *product(AUXILIARIES, "i you he she it we they there".split())}
UNSURE = 0.5

SENTENCE_END = re.compile(r"(?<!\.)[.?!]\W*$(?<!\.\.)")  # three dots are only a pause
JOINT = re.compile(r"[—–…]|--|\.\.\.")
COMMA = re.compile(r"[,;:]\W*$")


def parts(word: str) -> list[str]:
    """Split a written word at its dashes and dots, as in "on—the" and "I...I"."""
    return [part for part in JOINT.split(word) if any(map(str.isalnum, part))] or [word]


def letters(word: str) -> str:
    return re.sub(r"^\W+|\W+$", "", plain(word))


def ends_sentence(word: str) -> bool:
    return bool(SENTENCE_END.search(word)) and letters(word) not in CANNOT_END


def inside_clauses(texts: Sequence[str]) -> list[float]:
    """Judge the place before each written word: 1 is inside a clause, and 0 is between two."""
    return [n and _inside(texts[n - 1], texts[n : n + 2]) for n in range(len(texts))]


def _inside(before: str, after: Sequence[str]) -> float:
    last = letters(parts(before)[-1])
    first, *rest = (letters(parts(word)[0]) for word in after)
    # At times Whisper writes no punctuation at all, but it still begins a sentence with a capital.
    capital = after[0][:1].isupper() and not after[0].isupper() and first in MAY_BEGIN
    stop = capital or bool(SENTENCE_END.search(before))
    marked = stop or bool(COMMA.search(before))
    if last in CANNOT_END:
        return 1
    if marked and (first, *rest) in OPENINGS:
        return 0
    if first in CANNOT_BEGIN:
        return 1
    if last in SELDOM_END:  # as in "Yes, I do. It's fun."
        return 0 if stop and first in OFTEN_BEGIN | MAY_BEGIN else 1
    if first in OFTEN_BEGIN:
        return 0
    if not marked:
        return 1
    return 0 if stop or first in MAY_BEGIN else UNSURE
