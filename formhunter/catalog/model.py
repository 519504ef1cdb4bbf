"""What the catalogue gives its readers."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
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

CORRECTED = "corrected"
"""The reason for a verdict that the user has given."""


@dataclass(frozen=True, slots=True)
class Corrections:
    """What the user has said of a form or a source. It is false if that is nothing."""

    name: str | None = None
    topic: str | None = None
    verdict: str | None = None
    columns: dict[str, str] = field(default_factory=dict)
    """The new name of each learned one. An empty name drops the column."""
    is_hidden: bool = False

    def __bool__(self) -> bool:
        return bool(self.to_json())

    def to_json(self) -> dict[str, Any]:
        """Only what has been corrected."""
        return {key: value for key, value in asdict(self).items() if value}

    def describe(self) -> list[str]:
        """Each correction in a few words."""
        given = {"name": self.name, "topic": self.topic, "verdict": self.verdict}
        return [
            *(f"{key} {value}" for key, value in given.items() if value),
            *(
                f"column {old} {f'as {new}' if new else 'dropped'}"
                for old, new in self.columns.items()
            ),
            *["hidden"] * self.is_hidden,
        ]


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
    corrections: Corrections = field(default_factory=Corrections)
    """Its `verdict`, `reason` and `topic` already follow them."""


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
    failing_since: datetime | None = None
    name: str = ""
    """The user's name for it, or else the site's for itself, or else `site`."""
    heading: str | None = None
    """What its page is called, which may tell it from the site's other databases."""
    size: int | None = None
    """How many records it had at `sized_at`, as stated or proved."""
    sized_at: datetime | None = None
    verdict: str = "deep_web"
    """Under any other, it is never asked."""
    is_practice: bool = False
    corrections: Corrections = field(default_factory=Corrections)
    """Its `name`, `topic`, `verdict` and `recipe` already follow them."""

    @property
    def is_hidden(self) -> bool:
        return self.corrections.is_hidden

    @property
    def answers_wrongly(self) -> bool:
        """Whether what its recipe reads was last found not to be its records."""
        return self.failure_reason in WRONG_ANSWERS


@dataclass(frozen=True, slots=True)
class PackedSource:
    """A source with its recipe still as text, which is quick to load and small to keep."""

    source: Source
    """Its `recipe` is None."""
    recipe_text: str | None
    renames: list[dict[str, str]] | None

    def unpacked(self) -> Source:
        recipe = json.loads(self.recipe_text or "null")
        if self.renames and isinstance(recipe, dict):
            recipe["renames"] = self.renames
        return replace(self.source, recipe=recipe)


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
