"""What goes into the post-query classifier, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from formhunter.page import Page

Kind = Literal[
    "database", "site_search", "search_engine", "no_results", "error", "login_wall", "bot_wall"
]
Value = str | int | float


@dataclass(frozen=True, slots=True)
class Record:
    """One item of a result page."""

    title: str
    url: str | None = None
    fields: Mapping[str, Value] = field(default_factory=dict)
    text: str = ""
    """All that the record shows."""


@dataclass(frozen=True, slots=True)
class Answer:
    """A site's final response to one request, decoded."""

    page: Page
    query: str | None = None
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    """By lower-case name."""
    request_url: str | None = None
    """Differs from the page's address after a redirect."""


@dataclass(frozen=True, slots=True)
class Reading:
    """A result page: the records, total and next page read from one response, and its kind."""

    kind: Kind
    records: tuple[Record, ...] = ()
    total: int | None = None
    next_url: str | None = None
    cause: str | None = None
    """Why there are no records, if the response shows why."""
    features: Mapping[str, float] = field(default_factory=dict)
    """What each feature of the records adds to the score."""
    rules: Mapping[str, object] = field(default_factory=dict)
    """What rules 1 to 4 find in a list of records."""

    @property
    def is_failure(self) -> bool:
        """Whether the response is an error or a wall."""
        return self.kind in ("error", "login_wall", "bot_wall")

    @property
    def is_record_page(self) -> bool:
        """Whether the query was redirected to the page of its only record."""
        return "own_page" in self.features

    @property
    def evidence(self) -> dict[str, object]:
        """The grounds for `kind`, as JSON."""
        if self.is_record_page:
            return {"single_hit": True, "signals": self.features}
        if self.records:
            return {"rules": self.rules, "signals": self.features}
        return {"cause": self.cause} if self.cause else {}


@dataclass(frozen=True, slots=True)
class Probe:
    """A test query with its response, and the result page read from that."""

    answer: Answer
    reading: Reading
    is_control: bool = False
    """The query is nonsense, which should find nothing."""


@dataclass(frozen=True, slots=True)
class Finding:
    """A verdict on a form, with its reason and evidence."""

    verdict: str
    """The value of a `reasons.Verdict`."""
    reason: str
    """The value of a `reasons.Reason`, or the reason of a failed request."""
    confidence: float
    topic: str | None = None
    evidence: Mapping[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # Feeds need plain strings: marshal refuses an enum's member, and pickle names its class.
        object.__setattr__(self, "verdict", str(self.verdict))
        object.__setattr__(self, "reason", str(self.reason))
