"""The lines of the feeds. docs/reference.md describes each key."""

from dataclasses import dataclass, field
from typing import Any

FEED_VERSION = 1


@dataclass
class FormItem:
    """A form and its verdict."""

    id: str
    site: str
    page_url: str
    action: str
    method: str
    verdict: str = "unverified"
    reason: str = "not_probed"
    confidence: float = 0.0
    topic: str | None = None
    on_topic: bool = False
    fields: list[dict[str, Any]] = field(default_factory=list)
    evidence: dict[str, Any] = field(default_factory=dict)
    recipe: dict[str, Any] | None = None
    feed_version: int = FEED_VERSION


@dataclass
class RecheckItem:
    """The outcome of rechecking a source."""

    id: str
    site: str
    page_url: str
    action: str
    method: str
    topic: str | None
    outcome: str
    status: str
    reason: str | None = None
    detail: str | None = None
    changes: list[dict[str, Any]] = field(default_factory=list)
    feed_version: int = FEED_VERSION


@dataclass
class RecordItem:
    """A harvested record."""

    title: str
    url: str | None
    fields: dict[str, Any]
    source: str
    feed_version: int = FEED_VERSION
