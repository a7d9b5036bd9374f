"""The plotly figures of a class."""

import re
from collections.abc import Sequence
from html import escape
from textwrap import shorten

import numpy as np
import plotly.graph_objects as go

from engine import scale
from storage.hand_ins import Assignment
from ui.plots import BAND, DELIVERY, GRID, area, axis, figure, level_axis

MAX_LABELS = 12  # more would be written over each other


def over_time(levels: Sequence[tuple[Assignment, list[float]]]) -> go.Figure:
    x = list(range(len(levels)))
    low, middle, high = np.transpose(
        [np.percentile(own, (25, 50, 75)) for _, own in levels]
    ).tolist()
    titles = [escape(shorten(a.task.title, 18, placeholder="…"), quote=False) for a, _ in levels]
    median = go.Scatter(
        name="The middle learner",
        x=x,
        y=middle,
        line={"color": DELIVERY, "width": 3},
        text=[f"{escape(a.task.title, quote=False)}, {len(own)} levels" for a, own in levels],
        hovertemplate="%{text}: %{y:.1f}<extra></extra>",
    )
    ticks = {"tickvals": x, "ticktext": titles, "showticklabels": len(x) <= MAX_LABELS}
    return figure(
        [area("Half of the class", x + x[::-1], low + high[::-1], BAND), median],
        xaxis=axis("Assignments, oldest first", showgrid=False, **ticks),
        yaxis=level_axis(),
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
