"""Group an attempt's corrections by the mistake that they mend."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from engine.result import AnswerResult, Correction

# Two mistakes of these kinds have nothing in common, unless they have the same rule.
MIXED_KINDS = (None, "extra_word", "missing_word", "spelling", "word_choice", "word_form")


def by_mistake(answers: Sequence[AnswerResult]) -> list[list[Correction]]:
    """The commonest mistake is first, and in each group so is the commonest rule."""
    every = [one for answer in answers for one in answer.corrections or ()]
    rules = Counter(one.rule or one.said.lower() for one in every)
    groups: dict[object, list[Correction]] = defaultdict(list)
    for one in sorted(every, key=lambda one: -rules[one.rule or one.said.lower()]):
        is_mixed = one.kind in MIXED_KINDS
        groups[(one.rule or one.said.lower()) if is_mixed else one.kind].append(one)
    return sorted(groups.values(), key=lambda group: (-len(group), group[0].kind in MIXED_KINDS))


def corrected_places(answers: Sequence[AnswerResult]) -> set[tuple[int, int]]:
    """Give the answer and the place of each word that a correction quotes."""
    return {
        (number, one.word + step)
        for number, answer in enumerate(answers)
        for one in answer.corrections or ()
        if one.word is not None
        for step in range(len(one.said.split()))
    }
