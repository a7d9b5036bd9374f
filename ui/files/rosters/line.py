"""One row of a roster, with the learner read from it or the reason for passing it over."""

from dataclasses import dataclass
from string import ascii_uppercase


@dataclass(frozen=True)
class RosterLine:
    """A row or, where lists are side by side, one list's part of a row."""

    place: str  # "7", or "D7" in a second list
    cells: tuple[str, ...]
    name: str = ""
    reference: str | None = None
    why: str = ""  # why it is passed over; empty for a learner
    doubtful: bool = False  # it is unclear whether it is a person, or who
    unusable: bool = False  # it cannot be added as it stands
    note: str = ""  # on somebody who is added
    whole: bool = True  # no part of the name was empty
    written: str = ""  # the name, before "Bell, Sam" was turned round
    table: tuple[int, int] = (0, 0)  # which list it is in: the row of its headings, its column
    serial: int | None = None  # a number before the name, which may count the rows
    filled: frozenset[int] = frozenset()  # its list's columns that are not empty, besides the name

    @property
    def row(self) -> int:
        return int(self.place.lstrip(ascii_uppercase))

    @property
    def text(self) -> str:
        return " · ".join(filter(None, self.cells))
