"""Gradio's inputs and buttons, set up in the ways that many pages share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr

from engine.errors import InputError
from ui.components.html import text


def line(label: str, **options: Any) -> gr.Textbox:
    """Make a text box of one line, where Enter submits."""
    attributes = gr.InputHTMLAttributes(**{"autocomplete": "off"} | options.pop("attributes", {}))
    return gr.Textbox("", label=label, max_lines=1, html_attributes=attributes, **options)


def dropdown(label: str, choices: Any = None, **options: Any) -> gr.Dropdown:
    """Allow no typing in it: Gradio would show the typed text, and send the old choice."""
    return gr.Dropdown(choices, label=label, filterable=False, **options)


def whole_number(typed: object, name: str, most: int) -> int | None:
    """Read a `line` that may be left empty. `gr.Number` would send a typing mistake as empty."""
    if not (digits := "" if typed is None else str(typed).strip()):
        return None
    if not (digits.isdecimal() and len(digits) < 10 and 1 <= int(digits) <= most):
        raise InputError(f"For {name}, type a whole number from 1 to {most}, or leave it empty.")
    return int(digits)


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
