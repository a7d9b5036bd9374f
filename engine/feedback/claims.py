"""Parse a rationale into claims: what each clause is about, and the label that it gives."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import cast

from engine.feedback.wording import NAMED, data
from engine.marks.scale import Label

PLACE = "\0"  # stands for a named word or sound, which may be any text at all
CLAUSE_END = re.compile(r"[.!?;\n]+|\b(?:but|while|although|though|however)\b")


@dataclass(frozen=True)
class Claim:
    clause: str  # in lower case, without what it names
    words: tuple[str, ...]  # in lower case
    sounds: tuple[str, ...]
    aspects: tuple[str, ...]  # none if it names a word, a sound or a criterion
    tone: Label | None
    issue: str | None
    criteria: tuple[str, ...] = ()  # those of content that it speaks of, in its own order


def claims(rationale: str) -> Iterator[Claim]:
    named = NAMED.finditer(rationale)
    masked = NAMED.sub(PLACE, rationale.replace(PLACE, " ")).lower().replace("’", "'")
    cues = data("tone")
    for clause in filter(None, (part.strip(" ,") for part in CLAUSE_END.split(masked))):
        own = [next(named) for _ in range(clause.count(PLACE))]
        criteria = _in_order(cues["criteria"], clause)
        aspects = tuple(_matching(cues["aspects"], clause)) or ("accuracy",)
        yield Claim(
            clause,
            tuple(found["word"].lower() for found in own if found["word"] is not None),
            tuple(found["sound"] for found in own if found["sound"] is not None),
            () if own or criteria else aspects,
            cast(Label | None, next(_matching(cues["tones"], clause), None)),
            next(_matching(cues["issues"], clause), None) if own else None,
            criteria,
        )


def says(cue: str, clause: str) -> bool:
    return re.search(rf"\b(?:{cue})\b", clause) is not None


def _matching(cues: Mapping[str, str], clause: str) -> Iterator[str]:
    return (meaning for meaning, cue in cues.items() if says(cue, clause))


def _in_order(cues: Mapping[str, str], clause: str) -> tuple[str, ...]:
    found = ((re.search(rf"\b(?:{cue})\b", clause), meaning) for meaning, cue in cues.items())
    return tuple(name for _, name in sorted((at.start(), name) for at, name in found if at))
