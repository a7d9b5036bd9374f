"""Show a table of figures in `gr.Dataframe`, and offer it as CSV."""

from typing import Any
from urllib.parse import quote

import gradio as gr

from engine.research.table import Table
from ui.components.html import html
from ui.pages.page import Updates

EMPTY = Table.of([])


class TableView:
    """It is hidden while its table has no rows. `name` is also the name of its file."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._cells = gr.Dataframe(
            label=name,
            show_label=False,
            interactive=False,
            visible=False,
            buttons=[],
            wrap=True,
            elem_classes=["data-table", name.partition("-")[0]],
        )
        self._link = html()

    def of(self, table: Table) -> Updates:
        return {
            self._cells: gr.update(value=_cells(table), visible=bool(table.rows)),
            self._link: download(table, self._name),
        }


def download(table: Table, name: str) -> str:
    """Give a link that holds the file itself, so that the server keeps no copy to hand out."""
    if not table.rows:
        return ""
    address = f"data:text/csv;charset=utf-8,%EF%BB%BF{quote(table.csv(), safe=',')}"
    words = f"Download {name.replace('-', ' ')} as CSV"
    return f'<p><a download="{name}.csv" href="{address}">{words}</a></p>'


def _cells(table: Table) -> dict[str, Any]:
    """Write each interval under its figure. The figures stay numbers, so that they sort."""
    names = [name for name in table.columns if not name.endswith(("_low", "_high"))]
    rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    return {
        "headers": [name.replace("_", " ") for name in names],
        "data": [[row[name] for name in names] for row in rows],
        "metadata": {"display_value": [[_written(row, name) for name in names] for row in rows]},
    }


def _written(row: dict[str, Any], name: str) -> str:
    value, low, high = (row.get(name + end) for end in ("", "_low", "_high"))
    figure = f"{value:.3f}" if isinstance(value, float) else "" if value is None else str(value)
    return figure if low is None else f"{figure}\n{low:.3f} to {high:.3f}"
