"""Find the words that link ideas, and those that bring in a reason or an example."""

from collections.abc import Sequence

from engine.files.data_files import data
from engine.language.patterns import Match, find

REASONS = ("reason", "result")


def find_links(words: Sequence[str]) -> list[Match]:
    """List the links in order. `name` is the link, and `kind` what it does, such as "contrast"."""
    guide = data("language")
    entries = (
        (pattern, link, kind, level)
        for kind, levels in guide["links"].items()
        for level, links in levels.items()
        for link in links
        for pattern in guide["link_patterns"].get(link, [link])
    )
    found: list[Match] = []
    for match in find(words, entries):
        if not found or match.start >= found[-1].end:  # "even though" holds no second link
            found.append(match)
    return found


def reasons(links: Sequence[Match]) -> list[Match]:
    return [link for link in links if link.kind in REASONS]


def examples(links: Sequence[Match]) -> list[Match]:
    return [link for link in links if link.kind == "example"]


def links_at(level: str, kind: str | None = None) -> list[str]:
    """List the links of one level: the first of each kind, then the second, and so on."""
    own = (
        by.get(level, ()) for name, by in data("language")["links"].items() if kind in (name, None)
    )
    ranked = [(rank, link) for links in own for rank, link in enumerate(links)]
    return [link for _, link in sorted(ranked, key=lambda pair: pair[0])]
