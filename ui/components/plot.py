"""Gradio's plot, with a description for people who cannot see it."""

from typing import Any

import gradio as gr
import plotly.graph_objects as go


def plot(**options: Any) -> gr.Plot:
    """Make a plot that is hidden until it is given `plotted`.

    The browser loads plotly, which is 4.6 MB, only once a plot with a figure is mounted.
    """
    return gr.Plot(show_label=False, visible=False, elem_classes="plot", **options)


def plotted(figure: go.Figure | None, description: str = "") -> dict[str, Any]:
    """Give the update that shows a figure, or hides the plot. A screen reader reads the label."""
    return gr.update(value=figure, label=description, visible=figure is not None)
