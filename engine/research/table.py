"""Figures in rows and columns, to print, draw or download."""

import csv
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[tuple[Any, ...], ...]

    @classmethod
    def of(cls, records: Iterable[Mapping[str, Any]]) -> Self:
        every = list(records)
        columns = tuple(dict.fromkeys(name for record in every for name in record))
        return cls(columns, tuple(tuple(_tidy(r.get(name)) for name in columns) for r in every))

    def column(self, name: str) -> list[Any]:
        return [row[self.columns.index(name)] for row in self.rows]

    def csv(self) -> str:
        rows = (map(inert, row) for row in (self.columns, *self.rows))
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        return text.getvalue()

    def __str__(self) -> str:
        lines = [["" if c is None else str(c) for c in row] for row in (self.columns, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def inert(cell: object) -> object:
    """Escape text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell


def _tidy(cell: Any) -> Any:
    if not isinstance(cell, float):
        return cell
    return round(float(cell), 4) + 0.0 if cell == cell else None  # NaN where it is not defined
