"""Find the words that give a text its topic."""

import re

from engine.files.data_files import data
from engine.text.readings import spoken_words

MAX_TITLE_WORDS = 7
ASKS = re.compile(
    r"[.?]|^\W*(wh(at|y|o|ich|ere|en)|how|do|does|is|are|should|describe|tell|talk|explain)\b", re.I
)


def is_title(question: str) -> bool:
    """Whether it only names a subject, as "Growing up" does, and so leaves much open."""
    return len(question.split()) <= MAX_TITLE_WORDS and not ASKS.search(question)


def topic_words(text: str) -> set[str]:
    """Find the words that give a question its topic. "Describe this picture" has none."""
    lettered = " ".join(word for word in text.split() if not any(map(str.isdigit, word)))
    return {word for word in spoken_words(lettered) if len(word) > 1} - data("topicless")["words"]
