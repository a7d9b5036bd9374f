"""Grammar's evidence: the clause types that were used, and the mistakes in 100 words."""

from collections.abc import Sequence

from engine.criteria.evidence import MAX_NAMED, in_order, levels_to_try, quote
from engine.feedback.wording import counted, listed
from engine.files.data_files import CEFR, data
from engine.language.measures import Language, mistake_rate
from engine.language.patterns import Match
from engine.result import Criterion, Quote

FEW_MISTAKES = 2  # in 100 words; so few may all be false alarms
USES_QUOTED = 2  # of each clause type


def grammar(score: float, answers: Sequence[Language], *, accuracy_is_weaker: bool) -> Criterion:
    """No mistake is quoted: only the corrections, which come later, have been checked."""
    uses = [
        (answer.said, clause)
        for answer in answers
        for clause in answer.clauses
        if answer.seems_right(clause)
    ]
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
        else "We found only simple sentences."
        if not any(answer.clauses for answer in answers)
        else "Your longer sentences seem to have mistakes.",
        f"We think there are about {counted(rate, 'mistake')} in every 100 words."
        if rate > FEW_MISTAKES
        else "We found few mistakes, or none.",
    )
    next_level = _new_clause(score, [clause for answer in answers for clause in answer.clauses])
    if rate > FEW_MISTAKES and (accuracy_is_weaker or not next_level):
        next_level = 'Make fewer mistakes. Check your verbs, and small words like "a" and "the".'
    good = [one for own in by_name.values() for one in own[:USES_QUOTED]]
    return Criterion(
        score=score,
        evidence=evidence,
        quotes=in_order(good),
        next_level=next_level or "Mix long and short sentences, and keep them all correct.",
    )


def _new_clause(score: float, clauses: Sequence[Match]) -> str | None:
    used = {clause.name for clause in clauses}
    unused = (
        f'Use {own["name"]}, like this: "{own["example"]}"'
        for level in levels_to_try(score, clauses)
        for own in data("language")["clauses"].values()
        if own["level"] == level and own["name"] not in used
    )
    return next(unused, None)
