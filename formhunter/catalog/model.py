"""What the catalogue gives its readers."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from formhunter.common.errors import InputError
from formhunter.recipes import Recipe

SourceStatus = Literal["active", "failing", "dead"]

WRONG_ANSWERS = frozenset(
    {"records_gone", "query_ignored", "layout_changed"}
    | {"site_pages", "site_listing", "many_domains", "ignores_query"}
)
"""The reasons of a recheck, and of a crawl, for a source that answers, but not with its records."""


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
    failure_reason: str | None = None
    """Why it is failing or dead."""

    @property
    def answers_wrongly(self) -> bool:
        """Whether what its recipe reads was last found not to be its records."""
        return self.failure_reason in WRONG_ANSWERS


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
    """A source that can be asked, with its recipe read."""

    id: str
    site: str
    topic: str | None
    recipe: Recipe


def readable_recipe(stored: Mapping[str, Any] | None) -> Recipe | None:
    """The stored recipe, or None if there is none that this version can read."""
    with suppress(InputError):
        return Recipe.from_json(stored or {})
    return None
