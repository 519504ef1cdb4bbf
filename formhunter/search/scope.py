"""The sources that a search covers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from formhunter.catalog import Catalog, Source
from formhunter.catalog.grouping import databases_of
from formhunter.catalog.model import SearchableSource
from formhunter.catalog.opening import searchable_sources, topic_name, topic_pack
from formhunter.common.pay import Pay
from formhunter.search.likeness import Roles, roles_of
from formhunter.search.schema import Schema, global_schema
from formhunter.sources.filter_values import TITLE_KEY
from formhunter.topics import Topic

_MAX_SCOPES = 32


@dataclass(frozen=True, slots=True)
class Scope:
    """What follows from a set of sources, whatever is asked of them."""

    name: str
    """The topic's name, or empty if the sources have no one topic."""
    sources: list[Source]
    schema: Schema
    databases: list[list[SearchableSource]]
    topic: Topic | None
    roles: Roles

    @property
    def title(self) -> str:
        """The name of the attribute that is a record's title."""
        return self.topic.title_field.name if self.topic and self.topic.title_field else TITLE_KEY


class Scopes:
    """A catalogue's scopes. Each is worked out again only when its sources change."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._scopes: dict[tuple[str, ...], Scope] = {}

    def of(self, topic: str, ids: Sequence[str]) -> Scope:
        """The scope of a topic, or of the sources with these IDs."""
        if ids:
            sources = list({s.id: s for s in map(self._catalog.source, ids)}.values())
            topics = {source.topic for source in sources if source.topic}
            topic = topic or (topics.pop() if len(topics) == 1 else None) or ""
        topic = topic and topic_name(self._catalog, topic)
        if not ids:
            sources = self._catalog.sources(topic)
        key = (topic, *ids)
        scope = self._scopes.get(key)
        if scope is None or scope.sources != sources:
            forms, pack = searchable_sources(sources), topic_pack(topic)
            usable = filter(None, (each.searchable for each in databases_of(sources)))
            groups = [[form] for form in forms] if ids else list(usable)
            scope = Scope(topic, sources, global_schema(forms, pack), groups, pack, roles_of(pack))
            self._scopes = {**dict(list(self._scopes.items())[-_MAX_SCOPES:]), key: scope}
        return scope


def sampled_pay(scope: Scope, name: str) -> list[Pay]:
    """What the sources' sample records show of a salary."""
    return [
        Pay.of(record, key)
        for form in chain(*scope.databases)
        if (key := scope.schema.record_key(form.id, name))
        for record in form.recipe.sampled_fields
    ]
