"""Make text examples of the model-written answers: graded ones, and tricks that earn little."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.relevance.topics import topic_words
from engine.text.readings import spoken_words
from train.casa.examples import CasaExample, of_text
from train.corpora import written
from train.corpora.written import EMPTY, WrittenAnswer
from train.recipe import CasaRecipe

WEAK_LEVELS = ("A1", "A2", "B1")
SWAPPED_WORDS = 0.7  # of the words that carry meaning, in nonsense that is made by rule


def graded(split: str, recipe: CasaRecipe, seed: int) -> Iterator[CasaExample]:
    if recipe.written is None:
        return
    rows, random = written.answers(split), np.random.default_rng(seed)
    honest = [row for row in rows if row.level]
    # A memorised speech is good English, which only its question shows up.
    tricks = [row for row in rows if row.kind in (*EMPTY, "nonsense")]
    low = recipe.written.trick_score
    texts = [(row.answer, written.SCORES[row.level]) for row in honest if row.level]
    texts += [(row.answer, low) for row in tricks]
    texts += [(text, low) for text in _nonsense(honest, random)]
    texts += _padded(honest, tricks, low, random)
    for number, (text, score) in enumerate(texts):
        for example in of_text(text, f"written-{number}", score, recipe.model)[:1]:
            yield replace(example, weight=recipe.written.weight)


def _nonsense(honest: Sequence[WrittenAnswer], random: np.random.Generator) -> Iterator[str]:
    """Swap good answers' words for others with the same ending, which mostly keeps the grammar."""
    by_ending = defaultdict(list)
    for word in sorted({word for row in honest for word in topic_words(row.answer)}):
        by_ending[word[-2:]].append(word)
    for row in [row for row in honest if row.level not in WEAK_LEVELS][::2]:
        meaningful = topic_words(row.answer)
        yield " ".join(
            random.choice(by_ending[word[-2:]])
            if word in meaningful and random.random() < SWAPPED_WORDS
            else word
            for word in spoken_words(row.answer)
        )


def _padded(
    honest: Sequence[WrittenAnswer],
    tricks: Sequence[WrittenAnswer],
    low: float,
    random: np.random.Generator,
) -> Iterator[tuple[str, float]]:
    """Wrap weak answers in rehearsed sentences, which must not lift them."""
    empty = [row.answer.split(". ") for row in tricks if row.kind in EMPTY]
    for row in honest:
        if row.level in WEAK_LEVELS[:2]:
            sentences = empty[random.integers(len(empty))]
            cut = random.integers(len(sentences) + 1)
            text = " ".join([*sentences[:cut], row.answer, *sentences[cut:]])
            yield text, max(written.SCORES[row.level], low)
