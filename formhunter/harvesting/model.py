from dataclasses import dataclass

from formhunter.results.model import Record


@dataclass(frozen=True, slots=True)
class Query:
    words: str = ""
    choice: tuple[str, str] | None = None
    """A control's name, and the option to choose in it."""


@dataclass(frozen=True, slots=True)
class Scope:
    """What a harvest may ask."""

    only: str | None = None
    """The one query to page through."""
    takes_words: bool = True
    hints: tuple[str, ...] = ()
    """Words that the source is likely to have records for, best first."""
    choices: tuple[tuple[str, str], ...] = ()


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
