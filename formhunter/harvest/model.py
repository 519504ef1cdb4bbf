"""A harvest's queries and steps, and the form's values for each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from formhunter.common.text import fold, squash
from formhunter.filling.controls import starts_with
from formhunter.recipes import Recipe, RecipeField, Sample
from formhunter.recipes.filters import LEFT_OUT
from formhunter.results.model import Record, TotalKind
from formhunter.sources.completeness import Completeness
from formhunter.sources.filter_values import hides_records, is_operator
from formhunter.sources.narrowing import other_orders

Choices = tuple[tuple[str, str], ...]
"""Controls' names, each with the option to choose."""
_LARGEST_PAGE = 500
_LATE = {"may_narrow": 1, "unticked": 2}
"""The order of the divisions. The last are tried first, within each part of the others."""
_OPEN_VALUES = ("", "all", "any", "*", "%")


@dataclass(frozen=True, slots=True)
class HarvestQuery:
    """One query of a harvest: words, options, or both."""

    words: str = ""
    choices: Choices = ()
    box: str | None = None
    """Where the words go, if not in the form's main box."""


@dataclass(frozen=True, slots=True)
class Division:
    """A field whose default may leave records out, with its other values."""

    name: str
    values: tuple[str, ...]
    kind: Literal["narrows", "may_narrow", "open", "unticked"] = "narrows"
    """The meaning of a field that `may_narrow` is unknown. An `open` one is set to "any".

    Ticking an `unticked` box may add records, or only take some away.
    """


@dataclass(frozen=True, slots=True)
class Scope:
    """What a harvest may ask."""

    only: str | None = None
    """The one query to page through."""
    takes_words: bool = True
    hints: tuple[str, ...] = ()
    """Words that the source is likely to have records for, best first."""
    samples: tuple[Sample, ...] = ()
    divisions: tuple[Division, ...] = ()
    """Each combination of their values is a part of the source."""
    filters: tuple[Choices, ...] = ()
    orders: tuple[Choices, ...] = ()
    boxes: Mapping[str | None, str] = field(default_factory=dict)
    """For the records' fields that the main box does not search, the box that does."""
    parts: tuple[Choices, ...] = ()
    """The only queries to page through, as the form's values. There are then no divisions."""
    was_proven: bool = False
    """An earlier harvest has checked its listing at length, so the fewest checks will do."""


@dataclass(frozen=True, slots=True)
class HarvestStep:
    """A page of a query, to be fetched."""

    query: HarvestQuery
    family: str
    """The kind of query. It is empty in a job from a release that judged no ends."""
    page: int = 1
    part: Choices = ()
    """The values of the divisions that differ from their defaults."""
    effort: Literal["glance", "proof", "full"] = "glance"


@dataclass(frozen=True, slots=True)
class Entry:
    """A step and its answer. A planner's state follows from its scope and its entries alone."""

    step: HarvestStep
    records: tuple[Record, ...] = ()
    total: int | None = None
    total_kind: TotalKind = "exact"
    end: Completeness | None = None
    """How the query's walk ended, if it ended here."""
    failed: bool = False


def scope_of(recipe: Recipe, only: str | None, topic_words: Iterable[str]) -> Scope:
    """What a harvest may ask by this recipe."""
    main = recipe.field_named(recipe.query_field)
    others = [field for field in recipe.fields if field is not main]
    # Without a text box, the main field's options are the only way in.
    asked = asked_field(recipe, only)
    dividing = [field for field in (main, *others) if field is not asked]
    divisions = {field.name: each for field in dividing if (each := _division(recipe, field))}
    filters = (
        ((field.name, option.value),)
        for field in others
        if field.meaning.kind == "field" and field is not asked
        if field.name not in divisions or divisions[field.name].kind == "unticked"
        for option in field.options
        if option.value
    )
    boxes = {
        field.meaning.field: field.name
        for field in others
        if field.is_text_box and field.meaning.kind == "field"
    }
    return Scope(
        only=only,
        takes_words=main.is_text_box,
        hints=(*(sample.words for sample in recipe.samples), *topic_words),
        samples=recipe.samples,
        divisions=tuple(sorted(divisions.values(), key=lambda each: _LATE.get(each.kind, 0))),
        filters=tuple(filters),
        orders=tuple(tuple(each.items()) for each in other_orders(recipe, {})),
        boxes=boxes if main.meaning.kind == "field" else {},
    )


def asked_field(recipe: Recipe, only: str | None) -> RecipeField | None:
    """The field that takes a harvest's queries: the main box, or the choice that `only` names."""
    main = recipe.field_named(recipe.query_field)
    if main.is_text_box or only is None:
        return main if main.is_text_box else None
    values = recipe.values_for(only) if only else {}
    chosen = (
        field
        for field in (main, *recipe.fields)
        for each in field.options
        if values.get(field.name) == each.value
        and fold(squash(only)) in (fold(each.label), fold(each.value))
    )
    return next(chosen, main)


def values_of(recipe: Recipe, step: HarvestStep) -> dict[str, str]:
    """The form's values for a step's query, with the largest page size on offer."""
    query = step.query
    if query.box:
        values = {**recipe.base_values, recipe.query_field: "", query.box: query.words}
    elif query.words or recipe.field_named(recipe.query_field).is_text_box:
        values = recipe.values_for(query.words)
    else:
        values = dict(recipe.base_values)
    values |= {field.name: size for field in recipe.fields if (size := _largest_page(field))}
    return values | dict(step.part) | dict(query.choices)


def _division(recipe: Recipe, field: RecipeField) -> Division | None:
    name, kind = field.name, field.meaning.kind
    is_main = name == recipe.query_field
    if field.is_text_box or not (is_main or kind in ("field", "none")):
        return None
    if not is_main and is_operator(field, recipe):
        return None
    sent = [value for key, value in recipe.request.entries if key == name]
    if name in recipe.base_values:
        sent = [recipe.base_values[name]]
    is_open = not any(sent) or any(
        option.value.lower() in _OPEN_VALUES or starts_with("any", option.label)
        for option in field.options
        if option.value in sent
    )
    rest = tuple(option.value for option in field.options if option.value not in sent)
    if hides_records(recipe, field):
        return Division(name, rest)
    if is_main:
        return Division(name, rest, "open" if is_open else "narrows")
    if field.type == "checkbox" and not any(sent):
        return Division(name, rest, "unticked") if rest else None
    if is_open:
        return None
    if field.type == "checkbox" and len(field.options) == 1:
        return Division(name, (LEFT_OUT,))
    return Division(name, rest, "narrows" if kind == "field" else "may_narrow") if rest else None


def _largest_page(field: RecipeField) -> str | None:
    if field.meaning.kind != "page_size":
        return None
    sizes = (each.value for each in field.options if each.value.isdecimal() and len(each.value) < 4)
    return max((size for size in sizes if int(size) <= _LARGEST_PAGE), key=int, default=None)
