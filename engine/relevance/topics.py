"""The words of a question that say what it is about."""

from engine.files.data_files import data
from engine.phones.readings import spoken_words


def topic_words(text: str) -> set[str]:
    """None in "Anything else?" or "Describe this picture"."""
    lettered = " ".join(word for word in text.split() if not any(map(str.isdigit, word)))
    return {word for word in spoken_words(lettered) if len(word) > 1} - data("topicless")["words"]
