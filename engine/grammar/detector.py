"""Find where a text may have mistakes. The grammar criterion and the corrections start here."""

from dataclasses import dataclass

from engine.bundle import Bundle
from engine.formats.heads import GrammarHead
from engine.grammar.edits import Token, tokenise
from engine.grammar.inference import load_for_inference
from engine.grammar.proposals import EditProposal, propose


@dataclass(frozen=True)
class Detection:
    tokens: tuple[Token, ...]
    proposals: tuple[EditProposal, ...]
    doubts: tuple[float, ...]  # for each token, the chance that a mistake begins at it


class MistakeDetector:
    def __init__(self, bundle: Bundle, head: GrammarHead) -> None:
        self.tagger, self._tags = load_for_inference(bundle, head), head.tags

    def detect(self, text: str) -> Detection:
        tokens = tokenise(text)
        (proposals,) = propose(self.tagger, self._tags, [tokens])
        chances = {proposal.edit.start: proposal.chance for proposal in proposals}
        doubts = (chances.get(place, 0.0) for place in range(len(tokens)))
        return Detection(tuple(tokens), tuple(proposals), tuple(doubts))
