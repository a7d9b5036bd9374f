"""Find the words that give a text its topic."""

from engine.files.data_files import data
from engine.text.readings import spoken_words


def topic_words(text: str) -> set[str]:
    """Find the words that give a question its topic. "Describe this picture" has none."""
    lettered = " ".join(word for word in text.split() if not any(map(str.isdigit, word)))
    return {word for word in spoken_words(lettered) if len(word) > 1} - data("topicless")["words"]
