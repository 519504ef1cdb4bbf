"""Choosing, for each database, the one of its forms that takes a question best."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from formhunter.integration.interfaces import Interface
from formhunter.integration.model import Question
from formhunter.integration.schema import Schema
from formhunter.integration.translation import Translation, translate
from formhunter.recipes import Recipe
from formhunter.recipes.asking import path_of
from formhunter.topics import Topic
from formhunter.urls import origin_of


def databases(interfaces: Iterable[Interface]) -> list[list[Interface]]:
    """The forms, grouped by what they search. In doubt they stay apart, and all are asked."""
    sites: dict[str, list[list[Interface]]] = defaultdict(list)
    for interface in interfaces:
        groups = sites[interface.site]
        for group in groups:
            if all(_search_the_same(interface.recipe, other.recipe) for other in group):
                group.append(interface)
                break
        else:
            groups.append([interface])
    return [group for groups in sites.values() for group in groups]


def best_first(
    question: Question, forms: Sequence[Interface], schema: Schema, topic: Topic | None
) -> list[Translation]:
    """Those of one database's forms that can take the question."""
    translations = (translate(question, form, schema, topic) for form in forms)
    return sorted(filter(None, translations), key=_cost)


def _cost(translation: Translation) -> tuple[int, ...]:
    recipe = translation.interface.recipe
    return (
        not translation.has_keyword_box,
        sum(not condition.is_searched for condition in translation.conditions),
        len(translation.attempts[0]),
        recipe.request.renew != "never",
        len(recipe.fields),
    )


def _search_the_same(one: Recipe, other: Recipe) -> bool:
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
    """A hidden value may name the collection, unless the other form offers a choice of it."""
    offered = {field.name for recipe in (one, other) for field in recipe.fields}
    first, second = (
        {name: value for name, value in each.request.entries if name not in offered}
        for each in (one, other)
    )
    return any(first[name] != second[name] for name in first.keys() & second.keys())
