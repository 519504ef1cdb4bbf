"""A source as the integration sees it."""

from dataclasses import dataclass

from formhunter.recipes import Recipe


@dataclass(frozen=True, slots=True)
class Interface:
    id: str
    site: str
    topic: str | None
    recipe: Recipe
