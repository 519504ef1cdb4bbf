"""Which sources search one database, and how a database and its sources are listed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any

from formhunter.catalog.model import SearchableSource, Source, readable_recipe
from formhunter.catalog.store import Catalog
from formhunter.recipes import Recipe
from formhunter.recipes.requests import path_of
from formhunter.recipes.sameness import search_the_same


@dataclass(frozen=True, slots=True)
class SourceDatabase:
    """One database, with the sources that search it."""

    id: str
    """That of its oldest source."""
    name: str
    """Unless the user gave it, no other database of its site has it."""
    size: int | None
    """The latest count of all its records."""
    sized_at: datetime | None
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
    sites: dict[str, list[Source]] = defaultdict(list)
    for source in sources:
        sites[source.site].append(source)
    found = []
    for groups in map(by_database, sites.values()):
        for group, name in zip(groups, _names(groups), strict=True):
            counts = [(each.sized_at, each.size) for each in group if each.sized_at]
            time, size = max(counts, key=lambda each: each[0]) if counts else (None, None)
            found.append(SourceDatabase(group[0].id, name, size, time, group))
    return found


def by_database(sources: Sequence[Source]) -> list[tuple[Source, ...]]:
    """One site's sources, in a group for each database."""
    groups: list[list[tuple[Source, Recipe | None]]] = []
    for source in sources:
        recipe = readable_recipe(source.recipe) if len(sources) > 1 else None
        for known in groups:
            if all(recipe and other and search_the_same(recipe, other) for _, other in known):
                known.append((source, recipe))
                break
        else:
            groups.append([(source, recipe)])
    return [tuple(source for source, _ in group) for group in groups]


def databases_among(sources: Iterable[Source], every: Iterable[Source]) -> list[SourceDatabase]:
    """The databases of some sources, under the IDs and names that they have among `every` one."""
    ids = {each.id for each in sources}
    return [
        replace(each, sources=own)
        for each in databases_of(every)
        if (own := tuple(source for source in each.sources if source.id in ids))
    ]


def left_out_note(sources: Iterable[Source]) -> str:
    """A sentence on the sources that take no part. Empty for none."""
    counts = Counter(
        "with another verdict"
        if s.verdict != "deep_web"
        else "hidden"
        if s.is_hidden
        else "practice"
        for s in sources
    )
    kinds = ", ".join(f"{count} {kind}" for kind, count in counts.items())
    return kinds and f"Sources left out: {kinds}. `formhunter sources --all` lists them."


def database_of(catalog: Catalog, source: Source) -> SourceDatabase:
    """A source's database, with all its sources, whether they take part or not."""
    found = databases_of(catalog.sources_at(source.site))
    return next(each for each in found if any(s.id == source.id for s in each.sources))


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
    line = asdict(source) | {"sized_at": database.sized_at}
    del line["heading"]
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
        own or min(group, key=lambda each: (each.name == each.site, len(each.name))).name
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
