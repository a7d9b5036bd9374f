"""Gradio's inputs and buttons, set up in the ways that many pages share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr

from ui.components.html import text


def line(label: str, **options: Any) -> gr.Textbox:
    """Make a text box of one line, where Enter submits."""
    attributes = gr.InputHTMLAttributes(**{"autocomplete": "off"} | options.pop("attributes", {}))
    return gr.Textbox("", label=label, max_lines=1, html_attributes=attributes, **options)


def fold(label: str, *classes: str, **options: Any) -> gr.Accordion:
    return gr.Accordion(label, elem_classes=list(classes), **{"open": False} | options)


def buttons(*classes: str, **options: Any) -> gr.Row:
    """Make a row in which each button is only as wide as its name."""
    return gr.Row(elem_classes=["buttons", *classes], **options)


@contextmanager
def confirmation(name: str, warning: str, **options: Any) -> Iterator[gr.Accordion]:
    """Fold away a button that deletes something, behind a warning."""
    with fold(name, "erase", "screen", **options) as folded:
        text(f"{warning} This cannot be undone.")
        yield folded
