"""The words of a question that say what it is about."""

from functools import cache
from pathlib import Path

from engine.phones.readings import spoken_words


def topic_words(text: str) -> set[str]:
    """None in "Anything else?" or "Describe this picture"."""
    lettered = " ".join(word for word in text.split() if not any(map(str.isdigit, word)))
    return {word for word in spoken_words(lettered) if len(word) > 1} - _topicless()


@cache
def _topicless() -> frozenset[str]:
    lines = (Path(__file__).parents[1] / "data/topicless.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())
