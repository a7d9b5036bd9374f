"""The pages' plotly figures."""

from collections.abc import Sequence

import plotly.graph_objects as go

from engine import scale
from engine.result import Assessment
from storage.attempts import SavedAttempt

# These read on both the light and the dark page.
INK, DELIVERY, CONTENT = "#7c8494", "#6366f1", "#0d9488"
GRID = "rgba(124,132,148,0.25)"
WHOLE_LEVELS = (1, 2, 3, 4, 5)
FLOOR = scale.MIN_SCORE - 0.5
LEVEL_AXIS = {
    "range": [FLOOR, scale.MAX_SCORE + 0.1],
    "gridcolor": GRID,
    "tickvals": WHOLE_LEVELS,
    "ticktext": [scale.level(level) for level in WHOLE_LEVELS],
    "fixedrange": True,
}


def split(result: Assessment) -> go.Figure | None:
    """Delivery and content on the CEFR scale, over the score and its range."""
    if result.score is None or result.range is None:
        return None
    sides = [result.content, result.delivery]
    figure = go.Figure(
        go.Bar(
            x=[side - FLOOR for side in sides if side],
            base=FLOOR,
            y=["Content", "Delivery"],
            text=[f"{side:.1f}" for side in sides],
            orientation="h",
            marker_color=[CONTENT, DELIVERY],
            textfont={"color": "white", "size": 15},
            hoverinfo="skip",
        )
    )
    figure.add_vrect(*result.range, fillcolor=INK, opacity=0.18, line_width=0, layer="below")
    figure.add_vline(result.score, line={"color": INK, "dash": "dash"})
    figure.add_annotation(
        x=result.score, y=1, yref="paper", yanchor="bottom", text="Overall", showarrow=False
    )
    figure.update_xaxes(LEVEL_AXIS)
    figure.update_yaxes(fixedrange=True, ticksuffix=" ")
    return _plain(figure, height=180)


def progress(attempts: Sequence[SavedAttempt]) -> go.Figure | None:
    """Each attempt's score, oldest first."""
    if len(attempts) < 2:
        return None
    figure = go.Figure(
        go.Scatter(
            x=list(range(1, len(attempts) + 1)),
            y=[attempt.result.score for attempt in attempts if attempt.result],
            text=[f"{attempt.created_at.astimezone():%d %b %Y}" for attempt in attempts],
            mode="lines+markers",
            line_color=DELIVERY,
            hovertemplate="%{text}: %{y:.1f}<extra></extra>",
        )
    )
    figure.update_xaxes(
        title="Your attempts, oldest first",
        showticklabels=False,
        showgrid=False,
        fixedrange=True,
    )
    figure.update_yaxes(LEVEL_AXIS, title="Estimated level")
    return _plain(figure, height=240).update_layout(margin_b=52)


def _plain(figure: go.Figure, height: int) -> go.Figure:
    return figure.update_layout(
        template="none",
        height=height,
        margin={"l": 80, "r": 16, "t": 28, "b": 32},
        font={"color": INK, "size": 14, "family": "system-ui, sans-serif"},
        paper_bgcolor="rgba(0,0,0,0)",
        plot_bgcolor="rgba(0,0,0,0)",
    )
