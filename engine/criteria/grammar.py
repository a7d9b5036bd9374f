"""Grammar's evidence: the clause types that were used, and the mistakes in 100 words."""

from collections.abc import Sequence

from engine.criteria.evidence import MAX_NAMED, in_order, levels_above, quote
from engine.feedback.wording import counted, listed
from engine.files.data_files import CEFR, data
from engine.language.measures import Language, mistake_rate
from engine.result import Criterion, Quote

FEW_MISTAKES = 2  # in 100 words; the tagger finds about so many in natives' talk
SURE = 0.9  # the chance of a mistake, for it to be quoted
USES_QUOTED = 2  # of each clause type


def grammar(score: float, answers: Sequence[Language], *, accuracy_is_weaker: bool) -> Criterion:
    uses = [(answer.said, clause) for answer in answers for clause in answer.clauses]
    uses.sort(key=lambda use: -CEFR.index(use[1].level))
    by_name: dict[str, list[Quote]] = {}
    for said, clause in uses:
        by_name.setdefault(clause.name, []).append(
            quote(said, clause.start, clause.end, clause.name).but(level=clause.level)
        )
    rate = round(mistake_rate(answers) or 0)
    evidence = (
        f"You used {listed(list(by_name)[:MAX_NAMED])}."
        if by_name
        else "We found only simple sentences.",
        f"We think there are about {counted(rate, 'mistake')} in every 100 words."
        if rate > FEW_MISTAKES
        else "We found few mistakes, or none.",
    )
    next_level = _new_clause(score, set(by_name))
    if rate > FEW_MISTAKES and (accuracy_is_weaker or not next_level):
        next_level = 'Make fewer mistakes. Check your verbs, and small words like "a" and "the".'
    good = [one for own in by_name.values() for one in own[:USES_QUOTED]]
    return Criterion(
        score=score,
        evidence=evidence,
        quotes=in_order(good, [one for answer in answers for one in _mistakes(answer)]),
        next_level=next_level or "Mix long and short sentences, and keep them all correct.",
    )


def _new_clause(score: float, used: set[str]) -> str | None:
    unused = (
        f'Use {own["name"]}, like this: "{own["example"]}"'
        for level in levels_above(score)
        for own in data("language")["clauses"].values()
        if own["level"] == level and own["name"] not in used
    )
    return next(unused, None)


def _mistakes(answer: Language) -> list[Quote]:
    """Quote the word before each too, since a missing word has no place of its own."""
    return [
        quote(
            answer.said, answer.said.joined_from(place), place + 1, "maybe a mistake", is_good=False
        )
        for place, doubt in enumerate(answer.doubts or ())
        if doubt >= SURE
    ]
