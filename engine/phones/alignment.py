"""Forced alignment: which pronunciation of each word was said, and when."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise, takewhile

import numpy as np
from numpy.typing import NDArray

from engine.phones.lexicon import BLANK, Entry, Pronunciation, phone_ids

Span = tuple[int, int]  # frames, the end not included

# CTC marks a phone with a frame or two. Beside a pause, the phone may run this far past its mark.
MAX_LEAD_FRAMES = 6
MAX_TRAIL_FRAMES = 20
BEAM_NATS = 2000.0  # about a hundred skipped words; keeps a long reading's cost linear
IMPOSSIBLE = -1e30


@dataclass(frozen=True)
class Placed:
    """A word in the recording. One that was not said has no marks."""

    entry: Entry
    phones: Pronunciation = ()
    marks: tuple[Span, ...] = ()  # where CTC put each phone
    spans: tuple[Span, ...] = ()  # each phone's whole length

    def shifted(self, frames: int) -> "Placed":
        def shift(spans: tuple[Span, ...]) -> tuple[Span, ...]:
            return tuple((start + frames, end + frames) for start, end in spans)

        return replace(self, marks=shift(self.marks), spans=shift(self.spans))


@dataclass
class _Graph:
    """CTC's states for a text: a blank between words, and a branch for each pronunciation."""

    classes: list[int] = field(default_factory=list)
    sources: list[list[tuple[int, float]]] = field(default_factory=list)  # (state, log weight)
    owners: list[tuple[int, int] | None] = field(default_factory=list)  # (word, pronunciation)
    cost_before: dict[int, float] = field(default_factory=dict)  # of starting in a state
    cost_after: dict[int, float] = field(default_factory=dict)  # of ending in one

    def add(self, kind: int, sources: list[int], owner: tuple[int, int] | None = None) -> int:
        state = len(self.classes)
        self.classes.append(kind)
        self.sources.append([(source, 0.0) for source in (state, *sources)])
        self.owners.append(owner)
        return state


def align(
    entries: Sequence[Entry],
    log_probs: NDArray[np.float32],
    sounding: NDArray[np.bool_],
    skip_cost: float,
) -> list[Placed]:
    """One item for each entry. A word is left out where that beats `skip_cost` nats a phone."""
    graph = _graph(entries, skip_cost)
    marks: list[list[Span]] = [[] for _ in entries]
    chosen: list[Pronunciation] = [() for _ in entries]
    start = 0
    for state, run in groupby(_viterbi(graph, log_probs)):
        end = start + len(list(run))
        if owner := graph.owners[state]:
            word, way = owner
            marks[word].append((start, end))
            chosen[word] = entries[word].pronunciations[way]
        start = end
    spans = iter(_widen([mark for word_marks in marks for mark in word_marks], sounding))
    return [
        Placed(entry, phones, tuple(own), tuple(next(spans) for _ in own))
        for entry, phones, own in zip(entries, chosen, marks, strict=True)
    ]


def _graph(entries: Sequence[Entry], skip_cost: float) -> _Graph:
    costs = [
        skip_cost * (1 + min(map(len, entry.pronunciations))) if entry.pronunciations else 0.0
        for entry in entries
    ]
    graph, before, after = _Graph(), 0.0, sum(costs)
    gap = graph.add(BLANK, [])
    ends: list[int] = []
    graph.cost_before[gap], graph.cost_after[gap] = before, after
    for word, (entry, cost) in enumerate(zip(entries, costs, strict=True)):
        if not entry.pronunciations:
            continue
        lasts = []
        for way, pronunciation in enumerate(entry.pronunciations):
            first, *rest = phone_ids(pronunciation)
            # Unlike in CTC, a sound may run on into itself: "some more" has one long M.
            state = graph.add(first, [gap, *ends], (word, way))
            graph.cost_before[state] = before
            for phone in rest:
                state = graph.add(phone, [state, graph.add(BLANK, [state])], (word, way))
            lasts.append(state)
        before, after = before + cost, after - cost
        skipped_from, gap, ends = [gap, *ends], graph.add(BLANK, lasts), lasts
        graph.sources[gap] += [(state, -cost) for state in skipped_from]
        graph.cost_before[gap] = before
        graph.cost_after |= dict.fromkeys([gap, *ends], after)
    return graph


def _viterbi(graph: _Graph, log_probs: NDArray[np.float32]) -> list[int]:
    count = len(graph.classes)
    sources = np.zeros((count, max(map(len, graph.sources))), np.intp)
    weights = np.full(sources.shape, IMPOSSIBLE)
    for state, arcs in enumerate(graph.sources):
        sources[state, : len(arcs)], weights[state, : len(arcs)] = zip(*arcs, strict=True)
    classes, states = np.array(graph.classes), np.arange(count)

    def costs(of: dict[int, float]) -> NDArray[np.float64]:
        return np.array([-of.get(state, -IMPOSSIBLE) for state in range(count)])

    # States are in the text's order, so those still in the running form one band.
    furthest = np.zeros(count, np.intp)
    np.maximum.at(furthest, sources, states[:, None] * (weights > IMPOSSIBLE))
    furthest = np.maximum.accumulate(furthest)
    best = costs(graph.cost_before) + log_probs[0, classes]
    low, high = 0, count
    came_by = []
    for emitted in log_probs[1:]:
        alive = low + np.flatnonzero(best[low:high] > best[low:high].max() - BEAM_NATS)
        best[low : alive[0]] = best[alive[-1] + 1 : high] = IMPOSSIBLE
        low, high = alive[0], furthest[alive[-1]] + 1
        offers = best[sources[low:high]] + weights[low:high]  # (states, arcs)
        arcs = offers.argmax(axis=1)
        best[low:high] = offers[states[: high - low], arcs] + emitted[classes[low:high]]
        came_by.append((low, arcs.astype(np.uint8)))
    path = [int((best + costs(graph.cost_after)).argmax())]
    for low, choices in reversed(came_by):
        path.append(int(sources[path[-1], choices[path[-1] - low]]))
    return path[::-1]


def _widen(marks: list[Span], sounding: NDArray[np.bool_]) -> list[Span]:
    """Neighbouring phones share the frames between their marks, unless those hold a pause."""

    def reach(frames: NDArray[np.bool_], most: int) -> int:
        return len(list(takewhile(bool, frames[:most])))

    starts, ends = [], []
    edges = [(0, 0), *marks, (len(sounding), len(sounding))]
    for place, ((_, end), (start, _)) in enumerate(pairwise(edges)):
        between = sounding[end:start]
        trail = reach(between, MAX_TRAIL_FRAMES) if place > 0 else 0
        lead = reach(between[::-1], MAX_LEAD_FRAMES) if place < len(marks) else 0
        if 0 < place < len(marks) and trail + lead >= len(between) - 2:
            lead = min(len(between) // 2, MAX_LEAD_FRAMES)
            trail = len(between) - lead
        ends.append(end + trail)
        starts.append(start - lead)
    return list(zip(starts[:-1], ends[1:], strict=True))
