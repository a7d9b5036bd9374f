"""What Whisper wrote, and how sure it was."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

FAINTEST_CHOICE = 1e-5


@dataclass(frozen=True)
class Written:
    """A space-separated word of a transcript."""

    text: str
    certainty: float  # the log probability of its letters, in any case
    openings: Mapping[str, float]  # how else it might have begun, in lower case, and how likely

    def chance_of(self, word: str) -> float:
        """Roughly the log probability that the lower-case `word` was written here."""
        chance = sum(p for opening, p in self.openings.items() if opening == word)
        begun = sum(p for o, p in self.openings.items() if len(o) > 1 and word[:-1].startswith(o))
        return math.log(FAINTEST_CHOICE + (chance or begun / 10))
