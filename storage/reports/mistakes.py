"""Gather a learner's corrections by their kind of mistake."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from engine.result import Assessment, Correction, MistakeKind

MAX_KINDS, MAX_EXAMPLES = 4, 2
MIN_TIMES = 2  # a single correction may be a slip, or wrong


@dataclass(frozen=True)
class MistakeGroup:
    kind: MistakeKind | None  # None for corrections that were stored without one
    times: int
    corrections: tuple[Correction, ...]  # each different one, once

    @property
    def by_rule(self) -> dict[str | None, list[Correction]]:
        rules = defaultdict(list)
        for correction in self.corrections:
            rules[correction.rule].append(correction)
        return dict(rules)


def by_kind(results: Iterable[Assessment | None]) -> list[MistakeGroup]:
    """Group the corrections, with the commonest kind first."""
    found = defaultdict(list)
    for correction in (one for result in results if result for one in result.corrections):
        found[correction.kind].append(correction.but(word=None))
    groups = (
        MistakeGroup(kind, len(own), tuple(dict.fromkeys(own))) for kind, own in found.items()
    )
    return sorted(groups, key=lambda group: (group.kind is None, -group.times))


def commonest(newest_first: Iterable[Assessment | None]) -> list[MistakeGroup]:
    """List the kinds that come again and again, each with its latest examples."""
    return [
        MistakeGroup(group.kind, group.times, group.corrections[:MAX_EXAMPLES])
        for group in by_kind(newest_first)
        if group.kind and group.times >= MIN_TIMES
    ][:MAX_KINDS]
