from collections.abc import Mapping
from dataclasses import dataclass, field

from formhunter.results.model import Record

Choices = tuple[tuple[str, str], ...]
"""Controls' names, each with the option to choose."""


@dataclass(frozen=True, slots=True)
class Query:
    words: str = ""
    choices: Choices = ()
    box: str | None = None
    """Where the words go, if not in the form's main box."""


@dataclass(frozen=True, slots=True)
class Scope:
    """What a harvest may ask."""

    only: str | None = None
    """The one query to page through."""
    takes_words: bool = True
    hints: tuple[str, ...] = ()
    """Words that the source is likely to have records for, best first."""
    parts: tuple[Choices, ...] = ()
    """The parts into which the form divides the source. Every one is asked for."""
    filters: tuple[Choices, ...] = ()
    boxes: Mapping[str | None, str] = field(default_factory=dict)
    """For the records' fields that the main box does not search, the box that does."""


@dataclass(frozen=True, slots=True)
class Step:
    query: Query
    page: int = 1


@dataclass(frozen=True, slots=True)
class Entry:
    """A step and its answer. A planner's state follows from its scope and its entries alone."""

    step: Step
    records: tuple[Record, ...] = ()
    total: int | None = None
    has_next: bool = False
    failed: bool = False
