"""Whether two recipes ask one database."""

from formhunter.common.urls import origin_of
from formhunter.recipes.model import Recipe
from formhunter.recipes.requests import path_of


def search_the_same(one: Recipe, other: Recipe) -> bool:
    """Whether two recipes are shown to ask one database."""
    if origin_of(one.request.action) != origin_of(other.request.action):
        return False
    if one.record_prefix != other.record_prefix or _fixed_values_differ(one, other):
        return False
    pairs = [(a, b) for a in one.samples for b in other.samples if a.words == b.words]
    meanings = {str(each.field_named(each.query_field).meaning) for each in (one, other)}
    if len(meanings) == 1 and any(a.total and b.total and a.total != b.total for a, b in pairs):
        return False
    if pairs:
        return any(set(a.titles) & set(b.titles) for a, b in pairs)
    return path_of(one.request.action) == path_of(other.request.action)


def _fixed_values_differ(one: Recipe, other: Recipe) -> bool:
    """Whether two forms send different hidden values under one name.

    A hidden value may name the collection, unless the other form offers a choice of it.
    """
    offered = {field.name for recipe in (one, other) for field in recipe.fields}
    first, second = (
        {name: value for name, value in each.request.entries if name not in offered}
        for each in (one, other)
    )
    return any(first[name] != second[name] for name in first.keys() & second.keys())
