"""Find the staff, relatives and former learners on a roster, by its Role and Status columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from engine.files.spreadsheet import Rows
from ui.files.rosters.line import RosterLine
from ui.files.rosters.read_columns import NAME_KINDS, SAMPLE_ROWS, kinds
from ui.files.rosters.vocabulary import listed, plain


def membership(
    headings: Sequence[str], rows: Rows
) -> Callable[[list[str], RosterLine], RosterLine | None]:
    """Make a check that gives a line back as passed over, or None if it is a learner's.

    It finds staff, relatives and former learners by the Role and Status columns.
    """
    learners = listed("headings", "learner") | listed("members", "learners")
    others = listed("members", "staff") | listed("words", "relatives")
    current, former = listed("members", "current"), listed("members", "former")
    roles, statuses, remarks = [], {}, []
    for n, cell in enumerate(headings):
        values = {plain(row[n]) for row in rows[:SAMPLE_ROWS] if n < len(row)}
        if kinds([cell]) & NAME_KINDS:
            continue
        if kinds([cell]) == {"role"} or (values & learners and values & listed("members", "staff")):
            roles.append(n)
        elif plain(cell) in listed("members", "status"):
            statuses[n] = bool(values & current)  # otherwise it may be of fees, or of attendance
        else:
            remarks.append(n)

    def judge(row: list[str], line: RosterLine) -> RosterLine | None:
        for n in sorted(line.filled):
            word, about = plain(row[n]), f"“{row[n]}”"
            if n in roles and word in others:
                return replace(line, why="Their role is not a learner's")
            if (
                n in roles
                and word
                and learners.isdisjoint(map(plain, [word, *re.split("[,;]", row[n])]))
            ):
                return replace(line, why=f"The role {about} may not be a learner's", doubtful=True)
            if n in statuses and word in former:
                return replace(line, why=f"Their status is {about}")
            if (statuses.get(n) and word and word not in current) or (
                n in remarks and word in former
            ):
                return replace(
                    line, why=f"{about} may mean that they are not in the class", doubtful=True
                )
        return None

    return judge
