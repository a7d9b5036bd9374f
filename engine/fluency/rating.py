"""Turn the counts into measures, and the measures into a score from 0 to 10."""

import math

from engine.fluency.counts import FluencyCounts
from engine.formats.heads import FluencyScale, along
from engine.marks import scale
from engine.result import FluencyMeasure, FluencyMeasures, Rating

PER = 100  # syllables
MIN_SYLLABLES = 6  # in an attempt; "Yes, I do" shows nothing of fluency
NEARLY = 0.25  # so close under a level, the next is the one above it


def values(counts: FluencyCounts) -> dict[str, float]:
    """Work out each of `FluencyMeasures`. There must be a syllable."""
    per = PER / counts.syllables
    return {
        "articulation_rate": counts.syllables / counts.talking,
        "run_length": counts.syllables / counts.runs,
        "pause_share": counts.paused / (counts.paused + counts.talking),
        "clause_pauses": per * counts.clause_pauses,
        "clause_pause_seconds": per * counts.clause_paused,
        "fillers": per * counts.fillers,
        "repeats": per * counts.repeats,
    }


def score(counts: FluencyCounts, anchors: FluencyScale, by_raters: float = 0) -> float:
    """Score all of an attempt's speech. A little of it cannot show that a speaker is fluent.

    The raters learned from single sentences, so `by_raters` can vouch for one.
    """
    own = _by_measures(counts, anchors)
    return min(own, _with_trust(own, max(anchors.unproven, by_raters), counts, anchors))


def level(counts: FluencyCounts, anchors: FluencyScale) -> float:
    """Put that score on the scale of delivery."""
    return along(anchors.to_level, score(counts, anchors))


def of_answer(
    answer: FluencyCounts, attempt: FluencyCounts, anchors: FluencyScale, by_raters: float = 0
) -> Rating | None:
    """Rate one answer. The shorter it is, the more it goes by the whole attempt."""
    if attempt.syllables < MIN_SYLLABLES:
        return None
    whole = score(attempt, anchors, by_raters)
    own = _with_trust(_by_measures(answer, anchors), whole, answer, anchors)
    rounded = round(whole if answer == attempt else own, 2)
    return Rating(score=rounded, label=scale.label(rounded, scale.SENTENCE_STEPS))


def measures(counts: FluencyCounts, fluency: float, anchors: FluencyScale) -> FluencyMeasures:
    """Put each measure beside what speakers do at the first level above this `fluency`."""
    above = next((n for n, level in enumerate(anchors.levels) if level > fluency + NEARLY), None)
    return FluencyMeasures(
        syllables=round(counts.syllables),
        **{
            name: FluencyMeasure(
                value=round(value, 2),
                next_level=None if above is None else anchors.measures[name].typical[above],
            )
            for name, value in values(counts).items()
        },
    )


def _by_measures(counts: FluencyCounts, anchors: FluencyScale) -> float:
    if not counts.syllables:
        return 0.0
    found = values(counts)
    # Gabbling a few words at a time, or speeding a recording up, is no fluency.
    fastest = along(anchors.fastest, found["run_length"])
    found["articulation_rate"] = min(found["articulation_rate"], fastest)
    # A product, so that a lack of fillers and repeats does little for slow, broken speech.
    kept = math.prod(along(anchors.measures[name].factor, value) for name, value in found.items())
    return scale.MAX_SENTENCE * min(kept, 1)


def _with_trust(own: float, other: float, counts: FluencyCounts, anchors: FluencyScale) -> float:
    return other + min(counts.syllables / anchors.enough_syllables, 1) * (own - other)
