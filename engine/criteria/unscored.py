"""Describe the content for a bundle that has no criteria, so that it still gives tips on that."""

from engine.answer.own_words import OwnWords
from engine.criteria.coherence import coherence
from engine.criteria.task import Coverage, task
from engine.criteria.vocabulary import vocabulary
from engine.language.measures import Language
from engine.relevance.achievement import AnswerAchievement
from engine.result import Assessment, Criteria


def unscored(result: Assessment, own_words: OwnWords) -> Criteria | None:
    """Each takes content's own score, so no result shows them. They ignore doubts of the task."""
    if (score := result.overruled().content) is None:
        return None
    answers = [Language.of(turn, None, 0) for turn in own_words.turns]
    questions = [turn.question for turn in own_words.turns]
    coverage = Coverage(result.part, questions, answers, [AnswerAchievement()] * len(answers), 0)
    return Criteria(
        vocabulary=vocabulary(score, answers, says_little=False),
        coherence=coherence(score, answers, result.part, None),
        task=task(score, coverage),
    )
