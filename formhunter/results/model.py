"""What goes into the post-query classifier, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from formhunter.page import Page

Kind = Literal[
    "database", "site_search", "search_engine", "no_results", "error", "login_wall", "bot_wall"
]
Verdict = Literal["deep_web", "site_search", "search_engine", "not_search", "broken", "unverified"]
Value = str | int | float


@dataclass(frozen=True, slots=True)
class Record:
    title: str
    url: str | None = None
    fields: Mapping[str, Value] = field(default_factory=dict)
    text: str = ""
    """All that the record shows."""


@dataclass(frozen=True, slots=True)
class Answer:
    """A site's final response to one query."""

    page: Page
    query: str | None = None
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    """By lower-case name."""
    request_url: str | None = None
    """Differs from the page's address after a redirect."""


@dataclass(frozen=True, slots=True)
class Reading:
    """What one answer says."""

    kind: Kind
    records: tuple[Record, ...] = ()
    total: int | None = None
    next_url: str | None = None
    evidence: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Probe:
    answer: Answer
    reading: Reading
    is_control: bool = False


@dataclass(frozen=True, slots=True)
class Finding:
    """What all the probes of a form prove."""

    verdict: Verdict
    reason: str
    confidence: float
    topic: str | None = None
    evidence: Mapping[str, object] = field(default_factory=dict)
