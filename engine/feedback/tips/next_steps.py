"""Tips that lead to the next level: a criterion's `next_level`, tied to the learner's words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from engine.feedback.tips import quoting
from engine.feedback.tips.quoting import Sentence
from engine.feedback.wording import data, phrase, tip
from engine.result import Assessment, Criteria, Criterion, Tip

ADVANCED = 4.25  # from B2+, advice that fits everybody is not worth reading
WORDS_AROUND = 2


def on_content(result: Assessment, criteria: Criteria | None) -> Iterator[Tip]:
    own = quoting.own_sentences(result)
    if result.content is None:
        if own and "copied" not in result.warnings:
            yield tip("task", "too_short", said=own[0].text)
        return
    if criteria is None:
        return
    # Under a doubt, the task's next level is to mend that, and `task.py` says how.
    if (task := _to_raise(criteria.task)) and not result.criteria_if_overruled:
        said = "" if "answers_missing" in result.warnings else quoting.main_idea(own)
        yield tip("task", "next", said=said, next_level=task.next_level)
    if coherence := _to_raise(criteria.coherence):
        said = quoting.unjoined_pair(own, coherence.quotes) or quoting.main_idea(own)
        yield tip("coherence", "next", said=said, next_level=coherence.next_level)
    if criteria.vocabulary:
        yield from _on_vocabulary(criteria.vocabulary, own)
    if grammar := _to_raise(criteria.grammar):
        yield _on_grammar(grammar, own)


def on_delivery(result: Assessment) -> Iterator[Tip]:
    """Yield tips for when delivery is the weaker side, and no one word or pause is to blame."""
    criteria = result.criteria or Criteria()
    if fluency := _to_raise(criteria.fluency):
        yield tip("fluency", "next", next_level=fluency.next_level)
    # Its own next level may name a word that a teacher has since passed.
    if _to_raise(criteria.pronunciation):
        yield tip("pronunciation", "next", said=quoting.main_idea(quoting.own_sentences(result)))


def _to_raise(criterion: Criterion | None) -> Criterion | None:
    return criterion if criterion and criterion.next_level and criterion.score < ADVANCED else None


def _on_grammar(grammar: Criterion, own: Sequence[Sentence]) -> Tip:
    """Quote a sentence that is right only where the next level is a new kind of clause."""
    clauses = data("language")["clauses"].values()
    if any(clause["example"] in (grammar.next_level or "") for clause in clauses):
        said = quoting.short_sentence(own, grammar.quotes)
        return tip("grammar", "next", said=said, next_level=grammar.next_level)
    doubted = next((quote.text for quote in grammar.quotes if not quote.is_good), "")
    return tip("grammar", "doubt", said=phrase(doubted.split()), next_level=grammar.next_level)


def _on_vocabulary(vocabulary: Criterion, own: Sequence[Sentence]) -> Iterator[Tip]:
    """Its next level names a level, which a teacher may hide, so these have their own words."""
    instead = data("content")["instead"]
    overused = Counter(phrase([q.text]).lower() for q in vocabulary.quotes if not q.is_good)
    plain = list(_plain_words(own))
    replaceable = Counter(word for word, _ in plain if word in overused)
    if replaceable:
        word = replaceable.most_common(1)[0][0]
        yield tip("vocabulary", "overused", said=word, others=_either(instead[word]))
    elif not _to_raise(vocabulary):
        return
    elif plain:
        word, said = min(plain, key=lambda use: list(instead).index(use[0]))
        yield tip("vocabulary", "plain", said=said, word=word, others=_either(instead[word]))
    elif overused:
        yield tip("vocabulary", "repeated", said=overused.most_common(1)[0][0])
    else:
        yield tip("vocabulary", "next", said=quoting.main_idea(own))


def _plain_words(own: Sequence[Sentence]) -> Iterator[tuple[str, str]]:
    """Yield each use of a word that has better ones, with the words around it."""
    guide = data("content")
    fixed = re.compile(rf"\b({'|'.join(guide['set_phrases'])})\b")
    for sentence in own:
        for place, written in enumerate(sentence.words):
            word = phrase([written])
            # With a capital inside a sentence, it is part of a name.
            if (word if place else word.lower()) in guide["instead"]:
                near = sentence.words[max(place - WORDS_AROUND, 0) : place + WORDS_AROUND + 1]
                if not fixed.search(phrase(near).lower()):
                    is_short = len(sentence.words) <= quoting.SHORT_WORDS
                    yield word.lower(), sentence.text if is_short else phrase(near)


def _either(words: Sequence[str]) -> str:
    return " or ".join(f'"{word}"' for word in words)
