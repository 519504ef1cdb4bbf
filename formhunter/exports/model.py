"""What goes into an export, and what comes out."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from formhunter.errors import InputError
from formhunter.recipes import Recipe
from formhunter.urls import host_of

Entry = TypeVar("Entry")
_TAG_LENGTH = 6


class InexpressibleError(Exception):
    """The format cannot say how to use a source. The message says why."""


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    action: str
    topic: str | None
    recipe: Mapping[str, Any] | None
    is_dead: bool = False

    @property
    def host(self) -> str:
        """In characters that are safe in any file's or engine's name."""
        host = host_of(self.action).lower().removeprefix("www.")
        return re.sub(r"[^a-z0-9.]+", "-", host)[:100].strip(".-") or "source"


@dataclass(frozen=True, slots=True)
class Export:
    files: Mapping[str, str]
    """Their text, by name."""
    written: Sequence[str]
    left_out: Mapping[str, str]
    """Why, by source ID."""
    doubts: Mapping[str, str] = field(default_factory=dict)
    """Why a source was written switched off, by its ID."""


def express(
    candidates: Iterable[Candidate], entry_for: Callable[[Recipe], Entry]
) -> tuple[list[tuple[Candidate, Entry]], dict[str, str]]:
    """The entries, each once, and why the other sources have none."""
    entries, left_out = [], {}
    seen: dict[str, str] = {}
    for candidate in sorted(candidates, key=lambda each: (each.host, each.id)):
        try:
            entry = entry_for(_recipe_of(candidate))
        except (InexpressibleError, InputError) as error:
            left_out[candidate.id] = str(error)
            continue
        if (first := seen.setdefault(repr(entry), candidate.id)) == candidate.id:
            entries.append((candidate, entry))
        else:
            left_out[candidate.id] = f"it is the same search as {first}"
    return entries, left_out


def short_ids(candidates: Sequence[Candidate]) -> dict[str, str]:
    """The start of each ID, or all of it where two start alike."""
    starts = Counter(each.id[:_TAG_LENGTH] for each in candidates)
    return {
        each.id: each.id[:_TAG_LENGTH] if starts[each.id[:_TAG_LENGTH]] == 1 else each.id
        for each in candidates
    }


def _recipe_of(candidate: Candidate) -> Recipe:
    if candidate.is_dead:
        raise InexpressibleError("it is dead")
    if candidate.recipe is None:
        raise InexpressibleError("it has no recipe")
    # Before validation, so that a kind that is unknown here is named rather than called a fault.
    request = candidate.recipe.get("request")
    kind = request.get("kind", "form") if isinstance(request, Mapping) else "form"
    if kind == "browser":
        raise InexpressibleError("it needs a browser")
    if kind not in ("form", "endpoint"):
        raise InexpressibleError(f"it is asked by a request of the kind {kind!r}")
    return Recipe.from_json(candidate.recipe)
