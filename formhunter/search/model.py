"""The question that a search asks, and what comes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from formhunter.common.json_values import as_object
from formhunter.results.model import Value

OutcomeStatus = Literal[
    "waiting",
    "answered",
    "slow",
    "failed",
    "stale",
    "blocked",
    "suspended",
    "cannot_answer",
    "not_reached",
]

_OUTAGES = ("connection_", "http_5", "timeout", "unknown_host", "network_error", "error_page")


@dataclass(frozen=True, slots=True)
class Range:
    """The values wanted of an ordered field, both ends included. A date is in ISO 8601."""

    least: Value | None = None
    most: Value | None = None


@dataclass(frozen=True, slots=True)
class Question:
    """What a person asks of all the sources on a topic. Each source gets its own queries."""

    topic: str
    words: str = ""
    fields: Mapping[str, str | Range] = field(default_factory=dict)
    """What is wanted of each attribute, by its name in the topic's global schema."""
    limit: int | None = None
    """The most hits wanted. Without it, a page of hits from every source."""
    sources: tuple[str, ...] = ()
    """The IDs of the only sources to ask. With them, `topic` may be empty."""


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a record came from: a source, and the record's own page there."""

    id: str
    site: str
    url: str | None
    fields: Mapping[str, Value] = field(default_factory=dict)
    """The values that are this source's own, such as its price."""
    key: str | None = None
    """The record's key, if it is a stored one."""


@dataclass(frozen=True, slots=True)
class Hit:
    """The records of one or more sources that describe one thing, merged."""

    title: str
    fields: Mapping[str, Value]
    score: float
    sources: tuple[Origin, ...]
    unchecked: tuple[str, ...] = ()
    """The fields asked for that no record shows, and no source is known to have applied."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """How one source did."""

    id: str
    site: str
    status: OutcomeStatus
    records: int = 0
    total: int | None = None
    seconds: float = 0.0
    detail: str = ""
    has_more: bool = False
    """It has pages that were not fetched."""
    completeness: Literal["complete", "partial", "unknown"] = "unknown"
    """Whether it gave all its hits. One that was asked no further is unknown, not partial."""
    reason: str = ""
    """A stable code for the proof or the cause."""
    synced_at: datetime | None = None
    """In a search of stored records, when the source's last sync ended."""

    @property
    def is_down(self) -> bool:
        """Whether the site could not be reached, or its server failed."""
        return self.status == "failed" and self.reason.startswith(_OUTAGES)


@dataclass(frozen=True, slots=True)
class SearchResult:
    """The hits of a search so far, and how each source did."""

    hits: tuple[Hit, ...]
    """Best first."""
    outcomes: tuple[Outcome, ...]
    without_topic: tuple[str, ...] = ()
    """The IDs of the sources that a search by topic did not ask, since their topic is unknown."""
    beyond_limit: int = 0
    """How many further hits were found, but are left out for the limit."""

    @property
    def is_complete(self) -> bool:
        """Whether no source is still being waited for."""
        return all(outcome.status != "waiting" for outcome in self.outcomes)

    @property
    def not_reached(self) -> int:
        """How many sources were not asked in time for an answer, through no fault of theirs."""
        return sum(outcome.status == "not_reached" for outcome in self.outcomes)

    @property
    def is_partial(self) -> bool:
        """Whether hits are known or likely to be missing, within the limit."""
        return any(outcome.completeness == "partial" for outcome in self.outcomes)

    @property
    def is_exhaustive(self) -> bool:
        """Whether every source has been shown to have no further hit."""
        return all(outcome.completeness == "complete" for outcome in self.outcomes)

    @property
    def completeness(self) -> Literal["complete", "partial", "unknown"]:
        """Whether these are all the hits, some are known to be missing, or neither is known."""
        if self.is_partial or self.beyond_limit or any(each.has_more for each in self.outcomes):
            return "partial"
        return "complete" if self.is_exhaustive else "unknown"

    @property
    def is_answered(self) -> bool:
        """Whether any source answered, if only in part or with no hits."""
        return any(outcome.status == "answered" or outcome.records for outcome in self.outcomes)


@dataclass(frozen=True, slots=True)
class Lookup:
    """What was found for one row of a list."""

    row: int
    """Its line in the file, or its place among the rows, from 1."""
    input: str
    status: Literal["found", "not_found", "unknown"]
    """It is `not_found` only if every source was shown to lack it."""
    hits: tuple[Hit, ...] = ()
    cause: str = ""
    candidates: tuple[Hit, ...] = ()
    """For an unknown row, the hits that may be it."""
    not_reached: int = 0
    """How many sources its search did not reach."""


def as_json(answer: Hit | Lookup) -> dict[str, Any]:
    """An answer as a JSON object. The origins of a live search have no `key` in it."""
    found = as_object(answer)
    if isinstance(answer, Hit):
        origins = (as_object(each).items() for each in answer.sources)
        return found | {"sources": tuple(dict(p for p in o if p != ("key", None)) for o in origins)}
    return found | {key: tuple(map(as_json, found[key])) for key in ("hits", "candidates")}
