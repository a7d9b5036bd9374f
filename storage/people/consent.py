"""Record who has agreed to research.

No teacher can overrule a person's own refusal. A teacher's agreement ends with the class.
"""

from engine.errors import InputError
from storage.db.tables import PersonRow, now
from storage.people.person import Person


def decide(row: PersonRow, *, agreed: bool) -> None:
    """Record a person's own choice.

    A child's yes only takes back their no: a teacher must still agree for them.
    """
    if not agreed:
        end(row)
        row.stopped_at = now()
    elif not row.child:
        row.agreed_at, row.agreed_by, row.stopped_at = now(), row.name, None
    elif row.stopped_at:
        row.stopped_at = None
    else:
        raise InputError("Your teacher must agree for you.")


def decide_for(row: PersonRow, teacher: Person, class_id: str, *, agreed: bool) -> None:
    if not row.child:
        raise InputError("An adult decides this for themselves.")
    if not agreed:
        end(row)
    elif row.stopped_at:
        raise InputError(f"{row.name} has said no to research, and only they can change that.")
    else:
        row.agreed_at, row.agreed_by = now(), teacher.name
        row.agreed_in, row.agreed_by_id = class_id, teacher.id


def end(row: PersonRow) -> None:
    row.agreed_at = row.agreed_by = row.agreed_in = row.agreed_by_id = None
