"""The attributes that the unified form offers: those that some source can answer."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain

from formhunter.recipes.filters import LOSSLESS
from formhunter.search.offers import Binding
from formhunter.search.schema import Attribute
from formhunter.search.scope import Scope, SourceSummary


def answerable(scope: Scope) -> Iterator[Attribute]:
    """The attributes that records show or a form takes. One is a range only if it can be asked so.

    A lone box for a figure that no record shows may mean "at least" as well as "exactly". It is
    offered only for a year, or once a test has shown that it works.
    """
    forms = {form.id: form for form in chain(*scope.databases)}
    for attribute in scope.schema.attributes:
        uses = [] if attribute.shown_in else list(_uses(scope, forms, attribute))
        if attribute.shown_in or any(each.bound or not attribute.is_range for each, _ in uses):
            yield attribute
        elif any(
            attribute.type == "year" or (attribute.type == "number" and works) for _, works in uses
        ):
            yield replace(attribute, is_range=False)


def _uses(
    scope: Scope, forms: Mapping[str, SourceSummary], attribute: Attribute
) -> Iterator[tuple[Binding, bool]]:
    """The fields that are not known to be ignored, each with whether it is known to work."""
    for form in map(forms.__getitem__, attribute.searchable_in):
        tested = [each for each in form.filters if each.way.use == "own" and each.is_current]
        for binding in scope.schema.bindings(form.id, attribute.name):
            effects = {each.effect for each in tested if each.way.field == binding.field}
            if binding.picker or effects != {"ignored"}:
                yield binding, bool(effects & LOSSLESS)
