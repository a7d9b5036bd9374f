"""Which words are the learner's own: not a filler, not said before, and not the question."""

from collections.abc import Sequence
from itertools import groupby

from engine.phones.readings import spoken_words

RUN = 5  # shorter runs, such as "I want to go", recur in honest answers
MIN_QUESTION_RUN = 3
MAX_SLIP = 2  # the recogniser may write a word or two differently each time
FILLERS = frozenset("ah eh er erm hm hmm mhm mm mmm uh uhm um umm".split())


def own_words(answers: Sequence[Sequence[str]], questions: Sequence[str]) -> list[list[bool]]:
    """For each written word of each answer, whether it counts."""
    seen: set[tuple[str, ...]] = set()
    for asked in map(spoken_words, questions):
        length = min(RUN, len(asked))
        if length >= MIN_QUESTION_RUN:
            seen |= {tuple(asked[n : n + length]) for n in range(len(asked) - length + 1)}
    earlier_answers: set[tuple[str, ...]] = set()
    marked = []
    for answer in answers:
        said = [
            (place, word)
            for place, written in enumerate(answer)
            for word in spoken_words(written)
            if word not in FILLERS
        ]
        words = tuple(word for _, word in said)
        copied = [True] * len(words) if words in earlier_answers else _copied(words, seen)
        earlier_answers.add(words)
        own = {place for (place, _), copy in zip(said, copied, strict=True) if not copy}
        marked.append([place in own for place in range(len(answer))])
    return marked


def _copied(words: tuple[str, ...], seen: set[tuple[str, ...]]) -> list[bool]:
    copied = [False] * len(words)
    for start in range(len(words)):
        for end in range(start + MIN_QUESTION_RUN, min(start + RUN, len(words)) + 1):
            if words[start:end] in seen:
                copied[start:end] = [True] * (end - start)
        if start + RUN <= len(words):
            seen.add(words[start : start + RUN])
    runs = [(copy, len(list(run))) for copy, run in groupby(copied)]
    return [
        copy or (0 < place < len(runs) - 1 and length <= MAX_SLIP)
        for place, (copy, length) in enumerate(runs)
        for _ in range(length)
    ]
