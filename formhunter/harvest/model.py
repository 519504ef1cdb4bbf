"""A harvest's queries and steps, and the form's values for each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice, product

from formhunter.filling.controls import starts_with
from formhunter.recipes import Recipe, RecipeField
from formhunter.results.model import Record

Choices = tuple[tuple[str, str], ...]
"""Controls' names, each with the option to choose."""
_LARGEST_PAGE = 500
_MAX_PARTS = 10_000


@dataclass(frozen=True, slots=True)
class HarvestQuery:
    """One query of a harvest: words, options, or both."""

    words: str = ""
    choices: Choices = ()
    box: str | None = None
    """Where the words go, if not in the form's main box."""


@dataclass(frozen=True, slots=True)
class Scope:
    """What a harvest may ask."""

    only: str | None = None
    """The one query to page through."""
    takes_words: bool = True
    hints: tuple[str, ...] = ()
    """Words that the source is likely to have records for, best first."""
    parts: tuple[Choices, ...] = ()
    """The parts into which the form divides the source. Every one is asked for."""
    filters: tuple[Choices, ...] = ()
    boxes: Mapping[str | None, str] = field(default_factory=dict)
    """For the records' fields that the main box does not search, the box that does."""


@dataclass(frozen=True, slots=True)
class HarvestStep:
    """A page of a query, to be fetched."""

    query: HarvestQuery
    page: int = 1


@dataclass(frozen=True, slots=True)
class Entry:
    """A step and its answer. A planner's state follows from its scope and its entries alone."""

    step: HarvestStep
    records: tuple[Record, ...] = ()
    total: int | None = None
    has_next: bool = False
    failed: bool = False


def scope_of(recipe: Recipe, only: str | None, topic_words: Iterable[str]) -> Scope:
    """What a harvest may ask by this recipe."""
    main = recipe.field_named(recipe.query_field)
    selects = [
        field
        for field in recipe.fields
        if field.options and (field is main or field.meaning.kind == "field")
    ]
    binding = [field for field in selects if _always_narrows(field)]
    # Without a text box, options are the only way in.
    dividing = binding or ([] if main.is_text_box else [main])
    parts = islice(product(*map(_options, dividing)), _MAX_PARTS) if dividing else ()
    filters = (
        (option,) for field in selects if field not in dividing for option in _options(field)
    )
    boxes = {
        field.meaning.field: field.name
        for field in recipe.fields
        if field.is_text_box and field is not main and field.meaning.kind == "field"
    }
    return Scope(
        only=only,
        takes_words=main.is_text_box,
        hints=(*(sample.words for sample in recipe.samples), *topic_words),
        parts=tuple(parts),
        filters=tuple(filters),
        boxes=boxes if main.meaning.kind == "field" else {},
    )


def values_of(recipe: Recipe, query: HarvestQuery) -> dict[str, str]:
    """The form's values for a query, with the largest page size on offer."""
    if query.box:
        values = {**recipe.base_values, recipe.query_field: "", query.box: query.words}
    elif query.words or recipe.field_named(recipe.query_field).is_text_box:
        values = recipe.values_for(query.words)
    else:
        values = dict(recipe.base_values)
    values |= {field.name: size for field in recipe.fields if (size := _largest_page(field))}
    return values | dict(query.choices)


def _options(field: RecipeField) -> list[tuple[str, str]]:
    return [(field.name, option.value) for option in field.options if option.value]


def _always_narrows(field: RecipeField) -> bool:
    return field.type != "checkbox" and not any(
        option.value.lower() in ("", "all", "any", "*", "%") or starts_with("any", option.label)
        for option in field.options
    )


def _largest_page(field: RecipeField) -> str | None:
    if field.meaning.kind != "page_size":
        return None
    sizes = (each.value for each in field.options if each.value.isdecimal() and len(each.value) < 4)
    return max((size for size in sizes if int(size) <= _LARGEST_PAGE), key=int, default=None)
