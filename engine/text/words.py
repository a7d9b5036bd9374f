"""Recognise a written filler, and strip a word of its punctuation."""

import re
from string import punctuation

from engine.text.readings import plain

FILLER = re.compile(r"\W*(u+h+m*|u+m+|e+r+m*|e+h+m*|a+h+m*|m?h+m+|mm+)\W*")
AROUND = punctuation.replace("$", "").replace("%", "") + "“”‘’…"


def is_filler(word: str) -> bool:
    return bool(FILLER.fullmatch(plain(word))) and plain(word).strip(".,") != "err"


def quotable(word: str) -> str:
    """Remove the punctuation around a word, and anything in it that could end its quotation."""
    return (word.strip(AROUND) or word).replace('"', "'")
