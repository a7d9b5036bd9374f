"""Newer and Older, for a long list. The page's number is in its address, so Back keeps it."""

from collections.abc import Mapping
from typing import Any

import gradio as gr

from ui.components.forms import buttons

PER_PAGE = 25


def page_number(query: Mapping[str, str]) -> int:
    asked = query.get("page", "")
    return max(int(asked[:6]), 1) if asked.isdecimal() else 1


class Pager:
    def __init__(self, address: str) -> None:
        self._address = address
        with buttons():
            self._newer, self._older = gr.Button("Newer"), gr.Button("Older")

    def at(self, number: int, *, more: bool) -> dict[Any, Any]:
        return {
            self._newer: gr.update(visible=number > 1, link=f"{self._address}?page={number - 1}"),
            self._older: gr.update(visible=more, link=f"{self._address}?page={number + 1}"),
        }
