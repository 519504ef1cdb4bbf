"""Which sources search one database, and how a database and its sources are listed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from formhunter.catalog.model import SearchableSource, Source, readable_recipe
from formhunter.common.urls import origin_of
from formhunter.recipes import Recipe
from formhunter.recipes.requests import path_of


@dataclass(frozen=True, slots=True)
class SourceDatabase:
    """One database, with the sources that search it."""

    id: str
    """That of its oldest source."""
    name: str
    """Unless the user gave it, no other database of its site has it."""
    size: int | None
    """The latest count of all its records."""
    sources: tuple[Source, ...]
    """Oldest first."""

    @property
    def main(self) -> Source:
        """The source that stands for it: the oldest of those in the best state."""
        return min(
            self.sources,
            key=lambda s: (s.verdict != "deep_web", s.status != "active", s.recipe is None),
        )

    @property
    def searchable(self) -> list[SearchableSource]:
        return searchable_sources(self.sources)


def databases_of(sources: Iterable[Source]) -> list[SourceDatabase]:
    """The sources by the database that they search. In doubt they stay apart."""
    sites: dict[str, list[list[tuple[Source, Recipe | None]]]] = defaultdict(list)
    for source in sources:
        recipe = readable_recipe(source.recipe)
        for group in sites[source.site]:
            if all(recipe and other and search_the_same(recipe, other) for _, other in group):
                group.append((source, recipe))
                break
        else:
            sites[source.site].append([(source, recipe)])
    found = []
    for site in sites.values():
        groups = [tuple(source for source, _ in group) for group in site]
        for group, name in zip(groups, _names(groups), strict=True):
            counts = [(each.sized_at, each.size) for each in group if each.sized_at]
            size = max(counts, key=lambda each: each[0])[1] if counts else None
            found.append(SourceDatabase(group[0].id, name, size, group))
    return found


def searchable_sources(sources: Iterable[Source]) -> list[SearchableSource]:
    """The sources that have a usable recipe, and neither are dead nor answer wrongly."""
    return [
        SearchableSource(source.id, source.site, source.topic, recipe)
        for source in sources
        if source.status != "dead"
        and not source.answers_wrongly
        and (recipe := readable_recipe(source.recipe))
    ]


def source_line(source: Source, database: SourceDatabase | None = None) -> dict[str, Any]:
    """A source as `sources --json` prints it. Without its `database`, it is taken to be alone."""
    database = database or databases_of([source])[0]
    line = asdict(source)
    del line["heading"], line["sized_at"]
    line |= {key: value.isoformat() for key, value in line.items() if isinstance(value, datetime)}
    return line | {
        "recipe": source.recipe and {k: v for k, v in source.recipe.items() if k != "renames"},
        "name": database.name,
        "size": database.size,
        "database": database.id,
        "is_hidden": source.is_hidden,
        "corrections": source.corrections.to_json(),
    }


def _names(groups: Sequence[Sequence[Source]]) -> list[str]:
    """A name for each database of a site. Namesakes get the first detail in which they differ."""
    given = [next(filter(None, (each.corrections.name for each in g)), None) for g in groups]
    names = [
        own or next((each.name for each in group if each.name != each.site), group[0].site)
        for own, group in zip(given, groups, strict=True)
    ]
    counts = Counter(names)
    shared = [at for at, name in enumerate(names) if counts[name] > 1 and not given[at]]
    firsts = [groups[at][0] for at in shared]
    choices = ((each.heading, each.topic, path_of(each.action), each.id) for each in firsts)
    for details in zip(*choices, strict=True):
        if all(details) and len(set(details)) == len(details):
            for at, detail in zip(shared, details, strict=True):
                names[at] += f": {detail}"
            break
    return names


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
