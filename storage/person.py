"""Who is acting. Every call on recordings and attempts takes a person."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Person:
    id: str
    name: str
