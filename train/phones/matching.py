"""Match the dictionary's phones to the corpus's own, which are the ones that the experts scored."""

import math
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from engine.text.arpabet import Pronunciation, bare
from train.corpora.speechocean import RatedWord


def expert_scores(phones: Pronunciation, rated: RatedWord) -> list[float]:
    """Give each phone its score, by edit distance; NaN where the corpus has no such phone."""
    scores = [math.nan] * len(phones)
    for step in Levenshtein.opcodes(bare(phones), bare(rated.phones)):
        if step.tag in ("equal", "replace"):
            scores[step.src_start : step.src_end] = rated.phone_scores[
                step.dest_start : step.dest_end
            ]
    return scores


def nearest(pronunciations: Sequence[Pronunciation], rated: RatedWord) -> Pronunciation:
    return min(pronunciations, key=lambda way: Levenshtein.distance(bare(way), bare(rated.phones)))
