"""The plotly figures of a class."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from textwrap import shorten

import numpy as np
import plotly.graph_objects as go

from engine.marks import scale
from storage.attempts.hand_ins import Assignment
from ui.components.plots import CHANGED, DELIVERY, GRID, INK, axis, figure, level_axis

MAX_LABELS = 12  # more would be written over each other


def over_time(
    series: Mapping[str, Mapping[int, list[float]]], every: Sequence[Assignment]
) -> go.Figure:
    """The middle learner, with a bar over the middle half of the class."""
    places = sorted({place for own in series.values() for place in own})
    titles = {place: every[place].task.title for place in places}
    styles = ({"color": DELIVERY, "width": 3}, {"color": INK, "dash": "dash"})
    earlier = [{"color": CHANGED, "dash": "dot"}] * len(series)
    traces: list[go.Scatter | go.Bar] = []
    for (name, own), line in zip(series.items(), (*styles, *earlier), strict=False):
        aside = 0.06 * len(traces) - 0.03
        quartiles = [np.percentile(levels, (25, 50, 75)) for levels in own.values()]
        low, middle, high = np.reshape(quartiles, (-1, 3)).T
        trace = go.Scatter(
            name=name,
            x=[places.index(place) + aside for place in own],
            y=middle.tolist(),
            error_y={"array": (high - middle).tolist(), "arrayminus": (middle - low).tolist()},
            mode="lines+markers",
            line=line,
            text=[f"{escape(titles[n], quote=False)}, {len(own[n])} learners" for n in own],
            hovertemplate="%{text}: %{y:.1f}<extra></extra>",
        )
        traces.append(trace)
    labels = [escape(shorten(title, 18, placeholder="…"), quote=False) for title in titles.values()]
    ticks = {"tickvals": list(range(len(places))), "ticktext": labels}
    shown = len(places) <= MAX_LABELS
    return figure(
        traces,
        xaxis=axis("Assignments, oldest first", showgrid=False, showticklabels=shown, **ticks),
        yaxis=level_axis(),
        showlegend=True,
    )


def sides(learners: Sequence[tuple[str, float, float]]) -> go.Figure:
    names, delivery, content = zip(*learners, strict=True)
    ends = (scale.MIN_SCORE, scale.MAX_SCORE)
    even = go.Scatter(x=ends, y=ends, mode="lines", line={"color": GRID}, hoverinfo="skip")
    dots = go.Scatter(
        x=content,
        y=delivery,
        text=["".join(word[0] for word in re.findall(r"\w\S*", name)[:2]) for name in names],
        hovertext=[escape(name, quote=False) for name in names],
        mode="markers+text",
        textfont={"size": 10},
        marker={"color": DELIVERY, "size": 22, "opacity": 0.25},
        hovertemplate="%{hovertext}<br>Delivery %{y:.1f}, content %{x:.1f}<extra></extra>",
    )
    return figure(
        [even, dots], xaxis=level_axis("Content"), yaxis=level_axis("Delivery"), showlegend=False
    )
