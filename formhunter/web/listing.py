"""The catalogue as its page lists it: databases by topic, in groups of like ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from formhunter.catalog import Catalog, Source
from formhunter.catalog.grouping import (
    SourceDatabase,
    databases_among,
    databases_of,
    searchable_sources,
)
from formhunter.search.clustering import cluster
from formhunter.topics import known_topics

LEFT_OUT = ("hidden", "practice", "overruled")
"""Why a source may take no part."""


@dataclass(frozen=True, slots=True)
class Group:
    """Similar sources of one topic."""

    name: str
    place: tuple[str, ...]
    size: int
    fields: tuple[str, ...] = ()
    """The words that most of their fields and columns have."""


Member = tuple[Group, Source]
UNSEARCHABLE = "Cannot be searched"


class Listing:
    """The sources of a catalogue at one time. A topic is grouped when it is first asked for."""

    def __init__(self, catalog: Catalog) -> None:
        in_use = {each.source.id for each in catalog.packed_sources(None)}
        self._members: dict[str | None, list[Member]] = {}
        every = catalog.sources(every=True)
        self._sources = [each for each in every if each.id in in_use]
        self._databases = {_lead(d).id: d for d in databases_among(self._sources, every)}
        self.counts = _counts(self._databases.values())
        """How many databases each topic has. None stands for no known topic."""
        others = defaultdict(list)
        for source in every:
            if source.id not in in_use:
                others[_why_left_out(source)].append(source)
        self.left_out = {
            why: databases_among(others[why], every) for why in LEFT_OUT if why in others
        }

    def members(self, topic: str | None) -> list[Member]:
        """A topic's sources, group by group."""
        if topic not in self._members:
            left = {each.id: each for each in self._sources if each.topic == topic}
            members = []
            for found in cluster(searchable_sources(left.values()), known_topics()):
                group = Group(found.name, found.place, len(found.members), found.fields)
                members += [(group, left.pop(each.id)) for each in found.members]
            rest = Group(UNSEARCHABLE, (), len(left))
            self._members[topic] = members + [(rest, source) for source in left.values()]
        return self._members[topic]

    def rows(
        self, topic: str | None, left_out: str | None
    ) -> Sequence[tuple[Group | None, SourceDatabase]]:
        """A topic's databases, group by group; or else those left out for that reason."""
        if left_out:
            return [(None, each) for each in self.left_out.get(left_out, ())]
        members = self.members(topic)
        return [(g, self._databases[each.id]) for g, each in members if each.id in self._databases]


def database_counts(catalog: Catalog) -> dict[str | None, int]:
    """A listing's `counts`, without holding every recipe in memory."""
    sites = defaultdict(list)
    for each in catalog.packed_sources(None):
        sites[each.source.site].append(each)
    own = ([p.unpacked() if len(site) > 1 else p.source for p in site] for site in sites.values())
    return _counts(chain.from_iterable(map(databases_of, own)))


def _counts(databases: Iterable[SourceDatabase]) -> dict[str | None, int]:
    counts = Counter(_lead(each).topic for each in databases)
    return {t: counts[t] for t in sorted(counts, key=lambda t: (not t, -counts[t], t))}


def _lead(database: SourceDatabase) -> Source:
    """The source whose topic and group are the database's."""
    return next((s for s in (database.main, *database.sources) if s.topic), database.main)


def _why_left_out(source: Source) -> str:
    if source.verdict != "deep_web":
        return "overruled"
    return "hidden" if source.is_hidden else "practice"
