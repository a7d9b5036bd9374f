"""Who is acting. Every call on recordings and attempts takes a person."""

from dataclasses import dataclass

from sqlalchemy import select

from storage.database import Database
from storage.tables import PersonRow


@dataclass(frozen=True)
class Person:
    id: str
    name: str


def owner(database: Database) -> Person:
    """The person whose computer this is, added on first use."""
    with database.transaction() as session:
        row = session.scalars(select(PersonRow).order_by(PersonRow.created_at)).first()
        if row is None:
            session.add(row := PersonRow(name="Me"))
            session.flush()
        return Person(row.id, row.name)
