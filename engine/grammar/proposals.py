"""Turn the tagger's probabilities into whole edits, each with its chance of being exactly right."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from engine.formats.heads import Tags
from engine.grammar.edits import Edit, Token, changed, is_needless, passages, with_articles
from engine.grammar.network import Tagger

PASSAGES_AT_ONCE = 16
TAGS_CONSIDERED = 4
MIN_CHANCE = 0.15
LIKELY = 0.5
REACH = 3  # tokens; two edits this near may be two ways to mend one thing, as in "a new cars"


@dataclass(frozen=True)
class EditProposal:
    edit: Edit
    chance: float


@dataclass(frozen=True)
class _Slot:
    """A token, or the gap before one, with its likeliest edit."""

    edit: Edit
    chance: float
    kept: float  # the chance that it stays as it is

    def is_within(self, tokens: int, other: Edit) -> bool:
        return self.edit.end >= other.start - tokens and self.edit.start <= other.end + tokens


@torch.inference_mode()
def propose(
    tagger: Tagger, tags: Tags, texts: Sequence[Sequence[Token]]
) -> list[list[EditProposal]]:
    pieces = [(n, own) for n, tokens in enumerate(texts) for own in passages(tokens)]
    pieces.sort(key=lambda piece: piece[1].stop - piece[1].start)
    found: list[list[EditProposal]] = [[] for _ in texts]
    for start in range(0, len(pieces), PASSAGES_AT_ONCE):
        batch = pieces[start : start + PASSAGES_AT_ONCE]
        tagged = tagger([texts[n][own] for n, own in batch])
        for (n, own), before, change in zip(batch, *tagged, strict=True):
            slots = _slots(texts[n], own, before.exp().cpu(), change.exp().cpu(), tags)
            found[n] += _joined(list(slots), texts[n])
    return [sorted(own, key=lambda proposal: proposal.edit.start) for own in found]


def confident_edits(
    proposals: Sequence[EditProposal], threshold: float, min_mistakes: float
) -> list[Edit]:
    """Keep the edits above `threshold`, if the text is expected to have enough mistakes.

    The chances add up to the expected number. So one doubtful edit in a clean text is not shown.
    """
    if sum(proposal.chance for proposal in proposals) < min_mistakes:
        return []
    return [proposal.edit for proposal in proposals if proposal.chance > threshold]


def _slots(
    tokens: Sequence[Token], own: slice, before: Tensor, change: Tensor, tags: Tags
) -> Iterator[_Slot]:
    """Yield a slot for each gap and each word. Punctuation has none, so it is never changed."""
    for row, place in enumerate(range(own.start, own.stop)):
        yield _likeliest(place, None, before[row], tags.before)
        if tokens[place].is_word:
            yield _likeliest(place, tokens[place].word, change[row], tags.change)


def _likeliest(place: int, word: str | None, chances: Tensor, names: Sequence[str]) -> _Slot:
    """Find a slot's likeliest edit. Tags that write the same word, as for "wants", are summed."""
    summed: Counter[tuple[str, ...]] = Counter()
    edits = chances[2:]  # after KEEP and OTHER
    best = edits.topk(min(TAGS_CONSIDERED, len(edits)))
    for chance, number in zip(best.values.tolist(), best.indices.tolist(), strict=True):
        name = names[number + 2]
        if (words := changed(word, name) if word else tuple(name.split())) is not None:
            summed[words] += chance
    words, chance = max(summed.items(), key=lambda item: item[1], default=((), 0))
    return _Slot(Edit(place, place + bool(word), words), chance, float(chances[0]))


def _joined(slots: Sequence[_Slot], tokens: Sequence[Token]) -> Iterator[EditProposal]:
    """Join edits that touch. An edit's chance includes that of its neighbours staying the same.

    Half a correction would be no correction.
    """
    chosen: list[_Slot] = []
    for slot in sorted(slots, key=lambda slot: -slot.chance):
        rival = any(slot.is_within(REACH, other.edit) for other in chosen)
        if slot.chance > (LIKELY if rival else MIN_CHANCE):
            chosen.append(slot)
    runs: list[list[_Slot]] = []
    for slot in sorted(chosen, key=lambda slot: (slot.edit.start, slot.edit.end)):
        if runs and runs[-1][-1].edit.end == slot.edit.start:
            runs[-1].append(slot)
        else:
            runs.append([slot])
    for run in runs:
        start, end = run[0].edit.start, run[-1].edit.end
        following = tokens[end].text if end < len(tokens) else ""
        edit = Edit(start, end, with_articles([w for s in run for w in s.edit.words], following))
        around = (slot.kept for slot in slots if slot.is_within(0, edit) and slot not in run)
        same = edit.words == tuple(token.word for token in tokens[start:end])
        if not same and not is_needless(edit, tokens):
            yield EditProposal(edit, min(slot.chance for slot in run) * math.prod(around))
