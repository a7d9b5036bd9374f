"""The common form of corpora whose attempts have both sound and a mark."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Self

from engine.attempt import Attempt
from engine.marks import scale
from train.cache import digest
from train.corpora.errors import CorpusError

SPLITS = ("train", "dev", "test")
ASIDE = 0.2  # of the speakers, for dev and again for test, where a corpus has no splits


@dataclass(frozen=True)
class MarkedAttempt:
    attempt: Attempt
    speaker: str
    mark: float | None  # None in a test set whose marks are held back
    overall_mark: float | None = None


@dataclass(frozen=True)
class Corpus:
    name: str
    splits: dict[str, list[MarkedAttempt]]

    def __post_init__(self) -> None:
        check_apart(
            self.name, {name: {m.speaker for m in own} for name, own in self.splits.items()}
        )

    def split(self, name: str) -> list[MarkedAttempt]:
        if not self.splits.get(name):
            raise CorpusError(f"{self.name}: the {name} split has no attempts")
        return self.splits[name]

    def limited(self, limit: int | None) -> Self:
        """Keep `limit` training attempts, and half as many in other splits. Speakers stay whole."""
        if limit is None:
            return self
        splits = {}
        for name, own in self.splits.items():
            shuffled = sorted(own, key=lambda marked: digest(marked.speaker))
            kept = {
                marked.speaker for marked in shuffled[: limit if name == "train" else limit // 2]
            }
            splits[name] = [marked for marked in own if marked.speaker in kept]
        return type(self)(self.name, splits)


def split_speakers(speakers: set[str]) -> dict[str, str]:
    """Split speakers by a hash of their names, so that few change sides as a corpus grows."""
    order, aside = sorted(speakers, key=digest), max(round(ASIDE * len(speakers)), 1)
    names = ["test"] * aside + ["dev"] * aside + ["train"] * len(order)
    return dict(zip(order, names, strict=False))


def check_apart(corpus: object, speakers: dict[str, set[str]]) -> None:
    for (one, ours), (other, theirs) in combinations(speakers.items(), 2):
        if both := sorted(ours & theirs):
            raise CorpusError(f"{corpus}: speaker {both[0]} is in both {one} and {other}")


def mark(written: str, bounds: Sequence[float] = (scale.MIN_SCORE, scale.MAX_SCORE)) -> float:
    """Parse a number or a level's name. Raise a `ValueError` that says what was expected."""
    if written.upper() in scale.LEVELS:
        return scale.half_step(written.upper())
    with suppress(ValueError):
        if bounds[0] <= (value := float(written.replace(",", "."))) <= bounds[1]:
            return value
    raise ValueError(f"expected a score from {bounds[0]} to {bounds[1]}, found {written!r}")
