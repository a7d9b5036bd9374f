"""`oracy roster`: print who a class list would enrol."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.errors import InputError

if TYPE_CHECKING:
    from ui.files.rosters.roster import Roster

MAX_UNCLEAR = 10  # that are printed


def roster(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A workbook or a CSV.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of names and IDs.")] = False,
    sheet: Annotated[str | None, typer.Option(help="The name of the sheet to read.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of a CSV file, such as cp1250.")] = None,
) -> None:
    """Show who a class list would enrol, and store nothing. Exits 2 if it is ambiguous."""
    from ui.files.rosters.roster import MAX_BYTES, RosterChoices, read

    with file.open("rb") as opened:
        found = read(opened.read(MAX_BYTES + 1), RosterChoices(sheet=sheet, encoding=encoding))
    if not as_json:
        typer.echo("\n".join(_learners(found)))
    for remark in _remarks(found):
        typer.echo(remark, err=as_json)
    if unclear := found.unclear:
        more = [f"And {len(unclear) - MAX_UNCLEAR} more."] * (len(unclear) > MAX_UNCLEAR)
        raise InputError("\n  ".join([f"{file} is unclear.", *unclear[:MAX_UNCLEAR], *more]))
    if as_json:
        people = [{"name": entry.name, "id": entry.reference} for entry in found.entries]
        typer.echo(json.dumps(people, ensure_ascii=False))


def _learners(found: "Roster") -> list[str]:
    from engine.feedback.wording import counted
    from engine.research.table import Table
    from ui.files.rosters.read_columns import USES

    rows = tuple((line.place, line.name, line.reference) for line in found.learners)
    used = [
        f"{column.letter}{f' “{column.heading}”' if column.heading else ''}: {USES[column.use]}"
        for column in found.columns
        if column.use
    ]
    return [
        f"{counted(len(rows), 'learner')} would be added.",
        *([str(Table(("Row", "Name", "ID"), rows)), f"Columns: {'; '.join(used)}"] if rows else []),
    ]


def _remarks(found: "Roster") -> list[str]:
    return [
        *(
            f"Passed over row {one.place}, “{one.text}”: {one.why}."
            for one in found.passed_over
            if not one.doubtful
        ),
        *(f"Row {one.place}, “{one.name}”: {one.note}." for one in found.learners if one.note),
        *found.notes,
    ]
