"""Find the kinds of clause and verb phrase that a text uses."""

from collections.abc import Sequence

from engine.files.data_files import data
from engine.language.patterns import Match, find


def find_clause_types(words: Sequence[str]) -> list[Match]:
    """List each use in order. `kind` is its key in the data file, and `name` is for a learner."""
    entries = (
        (pattern, own["name"], kind, own["level"])
        for kind, own in data("language")["clauses"].items()
        for pattern in own["patterns"]
    )
    found: list[Match] = []
    ends: dict[str, int] = {}
    for match in find(words, entries):
        if match.start >= ends.get(match.kind, 0):
            found.append(match)
            ends[match.kind] = match.end
    return found
