"""What the catalogue gives its readers."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from formhunter.recipes import Recipe

SourceStatus = Literal["active", "failing", "dead"]


@dataclass(frozen=True, slots=True)
class StoredForm:
    """A feed line as it was last settled, with when the form was first and last seen."""

    id: str
    site: str
    page_url: str
    action: str
    method: str
    verdict: str
    reason: str
    confidence: float
    topic: str | None
    fields: list[dict[str, Any]]
    evidence: dict[str, Any]
    first_seen: datetime
    last_seen: datetime


@dataclass(frozen=True, slots=True)
class Source:
    """A form that has been verified as `deep_web`. It stays a source even when it fails."""

    id: str
    site: str
    page_url: str
    action: str
    method: str
    topic: str | None
    confidence: float
    fields: list[dict[str, Any]]
    recipe: dict[str, Any] | None
    status: SourceStatus
    failures: int
    """Checks failed in a row."""
    verified_at: datetime
    suspended_until: datetime | None
    form_id: str | None = None
    """The ID of the form that has taken the place of its first."""
    is_new: bool = False
    """It was added after a recheck, and none has reported it yet."""


@dataclass(frozen=True, slots=True)
class VerdictEntry:
    """One verdict in a form's history."""

    time: datetime
    verdict: str
    reason: str
    confidence: float
    topic: str | None


@dataclass(frozen=True, slots=True)
class SearchableSource:
    """A source that is not dead, with its recipe read."""

    id: str
    site: str
    topic: str | None
    recipe: Recipe
