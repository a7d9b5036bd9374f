"""Count how often each sound was said and how often it was wrong, and rank the hardest."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from engine.feedback.tips.pronunciation import by_sound, worst_first
from engine.feedback.wording import names
from engine.result import AnswerResult

MIN_WRONG = 3  # a common sound gathers a few false alarms
MAX_HARD_SOUNDS = 5


@dataclass(frozen=True)
class SoundCount:
    name: str  # as in sounds.toml
    said: int
    wrong: int
    words: tuple[str, ...]  # where it was worst


AnyCount = TypeVar("AnyCount", bound=SoundCount)


def count_sounds(answers: Iterable[AnswerResult]) -> dict[str, SoundCount]:
    """Count each sound, by its name, in the answers that were judged."""
    words = (word for answer in answers if answer.is_judged for word in answer.words)
    counts = {}
    for name, times_said in by_sound(words).items():
        wrong = [word for word, _ in worst_first(times_said)]
        counts[name] = SoundCount(name, len(times_said), len(wrong), names(wrong))
    return counts


def hardest(counts: Iterable[AnyCount], min_share: float) -> list[AnyCount]:
    """Rank by errors times their share: errors alone would only list the commonest sounds."""
    often = (sound for sound in counts if sound.wrong >= max(MIN_WRONG, min_share * sound.said))
    return sorted(often, key=lambda sound: -(sound.wrong**2) / sound.said)[:MAX_HARD_SOUNDS]
