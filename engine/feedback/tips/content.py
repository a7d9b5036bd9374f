"""Tips on content, which aim at the level above the learner's."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

from engine.attempt import PROCESS, Part
from engine.feedback.wording import counted, data
from engine.result import Tip

OPINIONS = (3, 5)
MIN_OVERUSE = 4  # times, and
OVERUSE_SHARE = 0.04  # of the words
ENOUGH = 0.75  # of the words that the level above would say
MIN_GOAL = 20  # words; enough for a level
ENOUGH_LINKS = 2
TOWARDS, NEXT_TIME = "To move your content towards {}, ", "Next time, "


def next_steps(
    said: Sequence[str],
    part: Part,
    answers: int,
    content: float | None,
    *,
    score: float | None = None,
    count: int | None = None,
    pace: float = math.inf,
) -> Iterator[Tip]:
    """Yield tips from `said`, every word of the attempt.

    `content` is None if there were too few words for a level. `count` is the number of words as
    written, and `pace` the most words a minute to ask for.
    """
    count = len(said) if count is None else count
    guide = data("content")
    above = [name for name, level in guide["levels"].items() if level["from"] > (content or 0)]
    if above:
        level = guide["levels"][above[0]]
        # Beside an overall B1+, "towards B1" would read as a step down.
        lead = TOWARDS.format(above[0]) if content and level["from"] > (score or 0) else NEXT_TIME
        wanted = min(level["words_a_minute"], pace) * guide["seconds"][str(part)] * answers / 60
        goal = max(round(wanted, -1), MIN_GOAL)
        if count < ENOUGH * goal:
            yield Tip(text=f"You said {counted(count, 'word')}. {lead}try to say about {goal:.0f}.")
        if part in OPINIONS and not _used(said, guide["reasons"]):
            yield Tip(text=f'{lead}give a reason for your idea. Start it with "because".')
    yield from _overused(said, guide["instead"], guide["set_phrases"])
    if above:
        kind = "steps" if part == PROCESS else "links"
        theirs = {link for name in above for link in _links(guide["levels"][name])}
        unused = [link for link in level[kind] if not times(said, link)]
        if len(_used(said, sorted(theirs))) < ENOUGH_LINKS and len(unused) > 1:
            what = "steps" if part == PROCESS else "ideas"
            yield Tip(text=f'{lead}join your {what} with "{unused[0]}" or "{unused[1]}".')


def without_level(tip: Tip) -> Tip:
    """Remove the level from a tip, for a learner whose level is hidden or is a teacher's."""
    return tip.but(text=re.sub(TOWARDS.format(r"\w+"), NEXT_TIME, tip.text))


def links_used(said: Sequence[str]) -> list[str]:
    """List the linking words that were used, the hardest first."""
    levels = reversed(data("content")["levels"].values())
    links = dict.fromkeys(link for level in levels for link in _links(level))
    return _used(said, [link for link in links if link not in data("content")["ambiguous"]])


def times(said: Sequence[str], phrase: str) -> int:
    return len(re.findall(rf"(?<!\S){re.escape(phrase)}(?!\S)", " ".join(said)))


def _links(level: dict[str, Any]) -> list[str]:
    return [*level["links"], *level["steps"]]


def _used(said: Sequence[str], phrases: Sequence[str]) -> list[str]:
    return [phrase for phrase in phrases if times(said, phrase)]


def _overused(
    said: Sequence[str], instead: dict[str, list[str]], fixed: Sequence[str]
) -> Iterator[Tip]:
    free = re.sub(rf"\b({'|'.join(fixed)})\b", "-", " ".join(said)).split()
    phrase = max(instead, key=lambda phrase: times(free, phrase))
    if (count := times(free, phrase)) >= max(MIN_OVERUSE, OVERUSE_SHARE * len(said)):
        shown, others = re.sub(r"^i\b", "I", phrase), '" or "'.join(instead[phrase])
        text = f'You said "{shown}" {count} times. Sometimes try "{others}".'
        yield Tip(text=text, words=tuple(shown.split()))
