"""A response, the result page read from it, and the probes and verdict made of those."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Literal

from lxml.html import HtmlElement

from formhunter.page import Page
from formhunter.results.comparison import Comparison

Kind = Literal[
    "database", "site_search", "search_engine", "no_results", "error", "login_wall", "bot_wall"
]
TotalKind = Literal["exact", "at_least", "about"]
Value = str | int | float
Row = tuple[HtmlElement, ...]
"""The sibling elements that show one record, each with the text that follows it."""


@dataclass(frozen=True, slots=True)
class Record:
    """One item of a result page."""

    title: str
    url: str | None = None
    fields: Mapping[str, Value] = field(default_factory=dict)
    text: str = ""
    """All that the record shows."""
    copy: int = 0
    """Tells apart the rows of one listing that look the same, counting from 0."""

    def __reduce__(self) -> tuple[type["Record"], tuple[object, ...]]:
        # A harvest spills each record to a file, and a dataclass's own way is several times slower.
        return Record, (self.title, self.url, self.fields, self.text, self.copy)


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

    @property
    def time(self) -> datetime:
        """When the site made the response, by its Date header. Without a sound one, it is now."""
        try:
            stated = parsedate_to_datetime(self.headers.get("date", ""))
        except (ValueError, OverflowError):
            return datetime.now(UTC)
        # A server whose clock was never set says 1970.
        is_sound = 2000 <= stated.year < 2200
        return stated.replace(tzinfo=stated.tzinfo or UTC) if is_sound else datetime.now(UTC)


@dataclass(frozen=True, slots=True)
class ResultPage:
    """The records, total and next page read from one response.

    The record finder and a recipe's selectors also say where the records stand in the page.
    The source client leaves that out, and `next_url` too: elements keep a whole tree in memory,
    and only the records are redacted.
    """

    records: tuple[Record, ...] = ()
    total: int | None = None
    """As this page states it. Some sources count only as far as they have been paged."""
    total_kind: TotalKind = "exact"
    """Both "more than 100" and a list that says it is cut after 100 are `at_least` 100."""
    first_row: int | None = None
    """The place of its first record, from 1, if the page states it as in "21 to 40 of 233"."""
    last_row: int | None = None
    """That of its last record, where the page states it too."""
    answered_instead: str | None = None
    """The other words that the source answered, whose records have been left out."""
    has_next: bool = False
    """A way to a next page is known: `next_url`, or any way that the source client follows."""
    is_complete: bool = False
    """Of the last page that `pages` gives: the pages are proven to have held every hit."""
    next_url: str | None = None
    says_empty: bool = False
    is_record_page: bool = False
    """The response is the page of the query's only record."""
    source: Literal["html", "json"] = "html"

    rows: tuple[Row, ...] = field(default=(), repr=False)
    """One for each record; none for JSON or a record page."""
    title_elements: tuple[HtmlElement, ...] = field(default=(), repr=False)
    """One for each row."""
    is_table: bool = False
    headings: tuple[str, ...] = ()
    """Of a table's columns, if it has any."""
    is_signed: bool = False
    """Whether each title ended in a byline, which is now a field."""
    is_ranked: bool = False
    """The page numbers its titles. The records are without those numbers."""
    json_path: tuple[str | int, ...] = ()
    """From a JSON document to its list of records."""
    title_key: str | None = None
    """The field of a JSON record that holds its title."""
    confidence: float = 0.0
    """From 0 to 1: how much the region looks like results to the record finder."""
    frame: str = field(default="", repr=False)
    """The text shown around the records, if a recipe read them."""

    def __post_init__(self) -> None:
        if self.next_url:
            object.__setattr__(self, "has_next", True)

    @property
    def is_list(self) -> bool:
        """Whether the response lists records, and so is neither empty nor a record page."""
        return bool(self.records) and not self.is_record_page


@dataclass(frozen=True, slots=True)
class Probe:
    """A test query with its response, the result page read from that, and what kind it is."""

    answer: Answer
    kind: Kind
    result_page: ResultPage = field(default_factory=ResultPage)
    cause: str | None = None
    """Why there are no records, if the response shows why."""
    features: Mapping[str, float] = field(default_factory=dict)
    """What each feature of the records adds to the score."""
    rules: Mapping[str, object] = field(default_factory=dict)
    """What rules 1 to 4 find in a list of records."""
    is_control: bool = False
    """The query is nonsense, which should find nothing."""
    compared_with: tuple[Page, ...] = ()
    """The other responses that showed which lines are only the site's template."""
    comparison: Comparison | None = field(default=None, repr=False, compare=False)
    """What the record finder learned from other responses."""

    @property
    def is_failure(self) -> bool:
        """Whether the response is an error or a wall."""
        return self.kind in ("error", "login_wall", "bot_wall")

    @property
    def evidence(self) -> dict[str, object]:
        """The grounds for `kind`, as JSON."""
        if self.result_page.is_record_page:
            return {"single_hit": True, "signals": self.features}
        if self.result_page.records:
            return {"rules": self.rules, "signals": self.features}
        return {"cause": self.cause} if self.cause else {}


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
