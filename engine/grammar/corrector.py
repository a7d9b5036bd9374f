"""Correct a transcript, in short pairs of what was said and what is better."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from engine.bundle import Bundle
from engine.formats.heads import GrammarHead
from engine.grammar.edits import Edit, Token, tokenise
from engine.grammar.inference import load_for_inference
from engine.grammar.proposals import confident_edits, propose
from engine.result import AnswerResult, Correction

WORDS_BEFORE, WORDS_AFTER = 2, 3  # an article's noun may be the third
MAX_CONTEXT_WORDS = 8


class Corrector:
    def __init__(self, bundle: Bundle, head: GrammarHead) -> None:
        self._head, self._tagger = head, load_for_inference(bundle, head)

    def correct_answer(
        self, answer: AnswerResult, certainties: Sequence[float]
    ) -> tuple[Correction, ...]:
        """Correct the learner's words alone. A quote is never parted by another voice's."""
        found = self.correct(answer.learner_transcript, certainties)
        places = [place for place, word in enumerate(answer.words) if not word.other_voice]
        if len(places) == len(answer.words):
            return found
        quoted = ((one, places[one.word :][: len(one.said.split())]) for one in found)
        return tuple(one.but(word=own[0]) for one, own in quoted if own[-1] - own[0] < len(own))

    def correct(
        self, text: str, certainties: Sequence[float] | None = None
    ) -> tuple[Correction, ...]:
        """Correct a text. `certainties` has Whisper's log probability for each of its words."""
        tokens, starts = tokenise(text), [word.start() for word in re.finditer(r"\S+", text)]
        words = [bisect_right(starts, token.start) - 1 for token in tokens]
        sure = [
            not certainties or math.exp(certainties[word]) >= self._head.min_certainty
            for word in words
        ]
        (proposals,) = propose(self._tagger, self._head.tags, [tokens])
        edits = [
            edit
            for edit in confident_edits(proposals, self._head.threshold, self._head.min_mistakes)
            # A word beside the edit is its reason, so it too must have been heard well.
            if all(sure[max(edit.start - 1, 0) : edit.end + 1])
        ]
        return tuple(
            Correction(
                said=text[tokens[first].start : tokens[end - 1].end],
                better=self._better(text, tokens, first, end, own),
                word=words[first],
            )
            for first, end, own in _pairs(text, tokens, edits)
        )

    def _better(
        self, text: str, tokens: Sequence[Token], first: int, end: int, edits: Sequence[Edit]
    ) -> str:
        pieces = [
            (text[before.end : token.start], token.text)
            for before, token in pairwise(tokens[first:end])
        ]
        pieces.insert(0, (" ", tokens[first].text))  # each token, after the space before it
        for edit in reversed(edits):
            start, stop = edit.start - first, edit.end - first
            words = [re.sub(r"^i\b", "I", word) for word in edit.words]
            space = pieces[start][0] if start < len(pieces) and tokens[edit.start].is_word else " "
            new = [(" " if n else space, word) for n, word in enumerate(words)]
            rest = pieces[stop:]
            if rest and tokens[edit.end].is_word:
                rest[0] = (" " if new else space, rest[0][1])
            opens = edit.start == 0 or tokens[edit.start - 1].text in tuple(".?!")
            if opens and pieces[start:] and pieces[start][1][0].isupper():
                if start == stop and self._is_common(rest[0][1]):
                    rest[0] = (rest[0][0], rest[0][1].lower())
                if opening := new or rest:
                    opening[0] = (opening[0][0], opening[0][1][0].upper() + opening[0][1][1:])
            pieces[start:] = [*new, *rest]
        better = "".join(space + word for space, word in pieces).strip()
        return better.upper() if text.isupper() else better

    def _is_common(self, word: str) -> bool:
        """Whether a word is not a name: the encoder has a token for it in lower case."""
        return len(word) > 1 and len(self._tagger.tokenizer.tokenize(f" {word.lower()}")) == 1


def _pairs(
    text: str, tokens: Sequence[Token], edits: Sequence[Edit]
) -> Iterator[tuple[int, int, list[Edit]]]:
    """Yield the tokens that each pair quotes, and its edits. Pairs do not overlap."""
    pairs: list[tuple[int, int, list[Edit]]] = []
    for edit in edits:
        first, end = _quoted(text, tokens, edit)
        own = [edit]
        while pairs and first < pairs[-1][1]:
            earlier = pairs.pop()
            first, end, own = min(first, earlier[0]), max(end, earlier[1]), earlier[2] + own
        pairs.append((first, end, own))
    return (pair for pair in pairs if pair[0] < pair[1])


def _quoted(text: str, tokens: Sequence[Token], edit: Edit) -> tuple[int, int]:
    """Choose the tokens to quote: a few either side of the edit, within its clause.

    More are taken before it if the same words also come earlier in the text.
    """
    first, end = edit.start, edit.end
    while first > max(edit.start - WORDS_BEFORE, 0) and tokens[first - 1].is_word:
        first -= 1
    while end < min(edit.end + WORDS_AFTER, len(tokens)) and tokens[end].is_word:
        end += 1
    while max(edit.start - MAX_CONTEXT_WORDS, 0) < first < end:
        start = tokens[first].start
        if tokens[first].is_word and text.find(text[start : tokens[end - 1].end]) == start:
            break
        first -= 1
    return first, end
