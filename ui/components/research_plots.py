"""The plotly figures of the research pages."""

from collections.abc import Mapping, Sequence
from html import escape
from textwrap import shorten

import plotly.graph_objects as go

from engine.marks import scale
from engine.research.table import Table
from ui.components.plots import CONTENT, DELIVERY, GRID, INK, axis, figure, level_axis

LOWER = "#d97706"
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def waterfall(steps: Table) -> go.Figure:
    names, values = steps.column("step"), steps.column("value")
    baseline, delivery, _, score = values
    labels = [
        f"{value:{form}}"
        for value, form in zip(values, (".2f", "+.2f", "+.2f", ".2f"), strict=True)
    ]
    bars = go.Bar(
        x=[name.capitalize() for name in names],
        y=values,
        base=[0, baseline, baseline + delivery, 0],
        marker={"color": [INK, DELIVERY, CONTENT, INK]},
        text=labels,
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    reached = (baseline, baseline + delivery, score)
    return figure(
        [bars], xaxis=axis(), yaxis=axis("Score", range=[min(reached) - 0.6, max(reached) + 0.4])
    )


def stretches(table: Table) -> go.Figure:
    """The answers end to end."""
    offsets: dict[int, float] = {}
    starts, ends = table.column("start"), table.column("end")
    reached = 0.0
    for answer, end in zip(table.column("answer"), ends, strict=True):
        reached = offsets.setdefault(answer, reached) + end
    each = list(zip(table.column("answer"), starts, ends, strict=True))
    effects = table.column("effect")
    bars = go.Bar(
        x=[offsets[answer] + (start + end) / 2 for answer, start, end in each],
        width=[end - start for _, start, end in each],
        y=effects,
        marker={"color": [DELIVERY if effect >= 0 else LOWER for effect in effects]},
        hovertext=[escape(shorten(words, 60), quote=False) for words in table.column("words")],
        hovertemplate="%{hovertext}: %{y:+.3f}<extra></extra>",
    )
    return figure([bars], xaxis=axis("Seconds", showgrid=False), yaxis=axis("Effect on the score"))


def against(table: Table, x: str, y: str) -> go.Figure:
    ends = (scale.MIN_SCORE, scale.MAX_SCORE)
    even = go.Scatter(x=ends, y=ends, mode="lines", line={"color": GRID}, hoverinfo="skip")
    dots = go.Scatter(
        x=table.column(x),
        y=table.column(y),
        mode="markers",
        marker={"color": DELIVERY, "size": 8, "opacity": 0.55},
        hovertemplate=f"{x} %{{x:.2f}}, {y} %{{y:.2f}}<extra></extra>",
    )
    axes = {"xaxis": level_axis(x.capitalize()), "yaxis": level_axis(y.capitalize())}
    return figure([even, dots], showlegend=False, **axes)


def curves(runs: Mapping[str, Mapping[str, Sequence[tuple[int, float]]]], kind: str) -> go.Figure:
    """`kind` is how the curves' names end."""
    traces = []
    for (run, own), colour in zip(runs.items(), (INK, DELIVERY), strict=False):
        chosen = [(name, points) for name, points in own.items() if name.endswith(kind)]
        for number, (name, points) in enumerate(chosen):
            steps, values = zip(*points, strict=True)
            label = f"{run}: {name.rpartition('/')[0]}" if len(chosen) > 1 else run
            line = {"color": colour, "dash": DASHES[number % len(DASHES)]}
            traces.append(go.Scatter(x=steps, y=values, name=escape(label, quote=False), line=line))
    return figure(traces, xaxis=axis("Step"), yaxis=axis(kind.capitalize()), showlegend=True)
