"""Whether two recipes ask one database."""

from urllib.parse import parse_qsl, urlsplit

from formhunter.common.urls import origin_of
from formhunter.common.word_lists import entry_set
from formhunter.recipes.model import Recipe
from formhunter.recipes.paging.parameters import counts_of
from formhunter.recipes.requests import path_of
from formhunter.recipes.slots import is_counter
from formhunter.results.records.json_fields import plain_key


def search_the_same(one: Recipe, other: Recipe) -> bool:
    """Whether two recipes are shown to ask one database."""
    if origin_of(one.request.action) != origin_of(other.request.action):
        return False
    prefixes = {one.record_prefix, other.record_prefix}
    if "endpoint" in (one.request.kind, other.request.kind):
        # `add` has compared a list with the others, by asking them.
        if one.is_list or other.is_list or _scope(one) != _scope(other):
            return False
        prefixes.discard(None)  # data may have no links
    if len(prefixes) > 1 or _fixed_values_differ(one, other):
        return False
    pairs = [(a, b) for a in one.samples for b in other.samples if a.words == b.words]
    meanings = {str(each.field_named(each.query_field).meaning) for each in (one, other)}
    if len(meanings) == 1 and any(a.total and b.total and a.total != b.total for a, b in pairs):
        return False
    if pairs:
        return any(set(a.titles) & set(b.titles) for a, b in pairs)
    return path_of(one.request.action) == path_of(other.request.action)


def _scope(recipe: Recipe) -> set[tuple[str, str]]:
    """The values that every query sends, and that may pick a part of the records."""
    request, names = recipe.request, entry_set("keyword_fields", "presentation")
    sent, taken = request.entries, {field.name for field in recipe.fields}
    if request.kind == "endpoint":
        sent = tuple(parse_qsl(urlsplit(request.url).query))
        taken = {str(slot.at[1]) for slots in request.slots.values() for slot in slots}
    return {
        (name, value)
        for name, value in sent
        if value and name not in taken and plain_key(name) not in names
        if not (counts_of(name) or is_counter((name,), value))
    }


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
