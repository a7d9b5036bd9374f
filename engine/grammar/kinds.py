"""Give any edit a kind of mistake, and a sentence that explains it to the learner."""

from collections.abc import Sequence

from engine.grammar.edits import Edit, Token, tokenise
from engine.grammar.patterns.matching import matches, spans
from engine.grammar.patterns.passage import Part, Passage, quoted, shared_ends
from engine.grammar.patterns.rulebook import Change, rulebook
from engine.grammar.patterns.word_forms import analyses
from engine.grammar.rules import find
from engine.result import MistakeKind

CONTEXT_TOKENS = 25


def explain(edit: Edit, tokens: Sequence[Token]) -> tuple[MistakeKind, str]:
    """Use the rule that makes the same edit, or else the first reason in `kinds.toml` that fits."""
    first = max(edit.start - CONTEXT_TOKENS, 0)
    near = tokens[first : edit.end + CONTEXT_TOKENS]
    mended = _applied(Edit(edit.start - first, edit.end - first, edit.words), near)
    for match in sorted(find(near), key=lambda match: not match.is_sure):
        if [one.word for one in _applied(match.edit, near)] == [one.word for one in mended]:
            return match.kind, match.rule
    return reason(Passage(near), Passage(mended))


def reason(old: Passage, new: Passage) -> tuple[MistakeKind, str]:
    start, tail = shared_ends(*([part.word for part in one.parts] for one in (old, new)))
    end, new_end = len(old.parts) - tail, len(new.parts) - tail
    said, better = old.parts[start:end], new.parts[start:new_end]
    changes = ("any", _change(said, better))
    for one in rulebook().edits:
        (bracket, *_), steps = one.pattern.brackets, one.pattern.steps
        if one.source.change not in changes or (bracket.start == bracket.end and said):
            continue
        if spans(one.better, start, new_end, new.text):
            for path in matches(steps, old.text, {bracket.start: start, bracket.end: end}):
                return one.source.kind, old.filled(one.source.rule, one.pattern, path, better)
    return "word_choice", rulebook().kinds.otherwise.replace("{better}", quoted(better))


def _applied(edit: Edit, tokens: Sequence[Token]) -> list[Token]:
    return [*tokens[: edit.start], *tokenise(" ".join(edit.words)), *tokens[edit.end :]]


def _change(said: Sequence[Part], better: Sequence[Part]) -> Change:
    old, new = [part.word for part in said], [part.word for part in better]
    if len(old) > 1 and sorted(old) == sorted(new):
        return "order"
    return "form" if old and new and _lemmas(old[-1]) & _lemmas(new[-1]) else "any"


def _lemmas(word: str) -> set[str]:
    return {one.lemma for one in analyses(word)}
