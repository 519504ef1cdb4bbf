"""A federated search, and what comes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from formhunter.results.model import Value

Status = Literal[
    "waiting", "answered", "slow", "failed", "stale", "blocked", "suspended", "cannot_answer"
]


@dataclass(frozen=True, slots=True)
class Range:
    """Both ends count. A date is in ISO 8601."""

    least: Value | None = None
    most: Value | None = None


@dataclass(frozen=True, slots=True)
class Question:
    topic: str
    words: str = ""
    fields: Mapping[str, str | Range] = field(default_factory=dict)
    """By the names of the topic's global schema."""
    limit: int | None = None
    """The most hits wanted. Without it, the whole first page of every source."""
    sources: tuple[str, ...] = ()
    """The IDs of the only sources to ask. With them, `topic` may be empty."""


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a record came from: a source, and the record's own page there."""

    id: str
    site: str
    url: str | None


@dataclass(frozen=True, slots=True)
class Hit:
    title: str
    fields: Mapping[str, Value]
    score: float
    sources: tuple[Origin, ...]
    unchecked: tuple[str, ...] = ()
    """The fields asked for that no source could search and the record does not show."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """How one source did."""

    id: str
    site: str
    status: Status
    records: int = 0
    total: int | None = None
    seconds: float = 0.0
    detail: str = ""
    has_more: bool = False
    """It has pages that were not fetched."""


@dataclass(frozen=True, slots=True)
class SearchResult:
    hits: tuple[Hit, ...]
    """Best first."""
    outcomes: tuple[Outcome, ...]

    @property
    def is_complete(self) -> bool:
        return all(outcome.status != "waiting" for outcome in self.outcomes)

    @property
    def is_answered(self) -> bool:
        """Whether any source answered, if only in part or with no hits."""
        return any(outcome.status == "answered" or outcome.records for outcome in self.outcomes)
