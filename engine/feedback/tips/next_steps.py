"""Tips that lead to the next level: a criterion's `next_level`, tied to the learner's words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from engine.feedback.tips.quoting import MAX_WORDS, Quoter, Sentence
from engine.feedback.wording import data, distinct, phrase, tip
from engine.result import Assessment, Criteria, Criterion, Tip

ADVANCED = 4.25  # from B2+, advice that fits everybody is not worth reading
WORDS_AROUND = 2  # that may make a set phrase


def on_content(result: Assessment, criteria: Criteria | None) -> Iterator[Tip]:
    quoter = Quoter(result)
    if result.content is None:
        if quoter.sentences and "copied" not in result.warnings:
            yield tip("task", "too_short", said=quoter.sentences[0].text)
        return
    if criteria is None:
        return
    # Under a doubt, the task's next level is to mend that, and `task.py` says how.
    if (task := _to_raise(criteria.task)) and not result.criteria_if_overruled:
        yield _on_task(task, quoter, is_whole="answers_missing" not in result.warnings)
    if coherence := _to_raise(criteria.coherence):
        yield _on_coherence(coherence, quoter)
    if criteria.vocabulary:
        yield from _on_vocabulary(criteria.vocabulary, quoter)
    is_corrected = any(answer.corrections for answer in result.answers)
    if (grammar := _to_raise(criteria.grammar)) and not is_corrected:
        yield from _on_grammar(grammar, quoter)


def in_general(result: Assessment, name: str, others: Sequence[Tip]) -> Iterator[Tip]:
    """Yield a tip for the weakest criterion, where no one word or pause is to blame."""
    if not (criterion := _to_raise(getattr(result.criteria, name, None))):
        return
    quoter = Quoter(result, others)
    if name == "pronunciation":  # its next level may name a word that a teacher has passed
        yield tip("pronunciation", "next", said=quoter.sentence())
    elif name == "fluency":
        yield tip("fluency", "next", next_level=criterion.next_level)
    elif name == "grammar":
        yield tip("grammar", "check", said=quoter.sentence(), next_level=criterion.next_level)
    elif name == "vocabulary":
        said = quoter.sentence(lambda one: not any(map(one.holds, criterion.quotes)))
        yield tip("vocabulary", "next", said=said)


def _to_raise(criterion: Criterion | None) -> Criterion | None:
    return criterion if criterion and criterion.next_level and criterion.score < ADVANCED else None


def _on_task(task: Criterion, quoter: Quoter, *, is_whole: bool) -> Tip:
    said = quoter.opinion() if is_whole else ""
    if is_whole and not said and (last := quoter.last()):
        return tip("task", "ending", said=last, next_level=task.next_level)
    said = said or (quoter.sentence() if is_whole else "")
    return tip("task", "next", said=said, next_level=task.next_level)


def _on_coherence(coherence: Criterion, quoter: Quoter) -> Tip:
    said = quoter.unjoined_pair(coherence.quotes)
    links = Counter(quoter.own(one for one in coherence.quotes if one.is_good))
    if links and not said:
        return tip(
            "coherence",
            "links",
            said=max(links, key=links.__getitem__),
            next_level=coherence.next_level,
        )
    return tip("coherence", "next", said=said or quoter.sentence(), next_level=coherence.next_level)


def _on_grammar(grammar: Criterion, quoter: Quoter) -> Iterator[Tip]:
    """Advise a new kind of clause. Advice on mistakes is better left to the corrections."""
    clauses = data("language")["clauses"].values()
    if any(clause["example"] in (grammar.next_level or "") for clause in clauses):
        yield tip(
            "grammar", "next", said=quoter.simple(grammar.quotes), next_level=grammar.next_level
        )


def _on_vocabulary(vocabulary: Criterion, quoter: Quoter) -> Iterator[Tip]:
    """Its next level names a level, which a teacher may hide, so these have their own words."""
    guide = data("content")
    overused = distinct(quoter.own(one for one in vocabulary.quotes if not one.is_good))
    instead = guide["plain"] | guide["instead"]
    for word in overused:
        if word in instead and any(_can_replace(word, one) for one in quoter.sentences):
            yield tip("vocabulary", "overused", said=word, others=_either(instead[word]))
            return
    if _to_raise(vocabulary):
        repeated = (tip("vocabulary", "repeated", said=word) for word in overused)
        yield from islice(chain(_on_plain_words(quoter), repeated), 1)


def _on_plain_words(quoter: Quoter) -> Iterator[Tip]:
    for word, others in data("content")["plain"].items():
        holding = {
            s for s in quoter.sentences if len(s.words) <= MAX_WORDS and _can_replace(word, s)
        }
        if said := quoter.sentence(holding.__contains__):
            yield tip("vocabulary", "plain", said=said, word=word, others=_either(others))


def _can_replace(word: str, sentence: Sentence) -> bool:
    """Whether the sentence has the word outside a set phrase, and outside a name."""
    fixed = rf"\b({'|'.join(data('content')['set_phrases'])})\b"
    for place, written in enumerate(sentence.words):
        if phrase([written if place else written.lower()]) == word:
            near = sentence.words[max(place - WORDS_AROUND, 0) : place + WORDS_AROUND + 1]
            if not re.search(fixed, phrase(near).lower()):
                return True
    return False


def _either(words: list[str]) -> str:
    return " or ".join(f'"{word}"' for word in words)
