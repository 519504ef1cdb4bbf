"""The sources that a search covers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice

from formhunter.catalog import Catalog, Source
from formhunter.catalog.grouping import by_database, searchable_sources
from formhunter.catalog.model import PackedSource, SearchableSource
from formhunter.catalog.opening import topic_name, topic_pack
from formhunter.common.pay import Pay
from formhunter.common.text import fold
from formhunter.recipes.filters import Filter
from formhunter.search.likeness import Roles, roles_of
from formhunter.search.offers import Offers, offers_of
from formhunter.search.schema import Schema, schema_of
from formhunter.sources.filter_values import TITLE_KEY
from formhunter.topics import Topic

_MAX_SCOPES = 32
_MOST_SAMPLED = 500
"""The samples of so many sources show well enough what is usually paid."""


@dataclass(frozen=True, slots=True)
class SourceSummary:
    """What a search keeps of a source that it can ask. Thousands of recipes would fill memory."""

    id: str
    site: str
    offers: Offers
    filters: tuple[Filter, ...]
    text: str
    """Its names, its form's options and its sample records, folded."""
    size: int | None
    is_failing: bool
    is_slow: bool
    _packed: PackedSource

    def read(self) -> SearchableSource:
        """The source with its whole recipe."""
        return searchable_sources([self._packed.unpacked()])[0]


_Databases = list[list[SourceSummary]]


@dataclass(frozen=True, slots=True)
class Scope:
    """What follows from a set of sources, whatever is asked of them."""

    name: str
    """The topic's name, or empty if the sources have no one topic."""
    sources: list[Source]
    """Without their recipes."""
    schema: Schema
    databases: _Databases
    topic: Topic | None
    roles: Roles

    @property
    def title(self) -> str:
        """The name of the attribute that is a record's title."""
        return self.topic.title_field.name if self.topic and self.topic.title_field else TITLE_KEY


_Sites = dict[str, tuple[list[PackedSource], _Databases]]
"""By site, or by ID for sources that were named: the sources, and what was made of them."""


class Scopes:
    """A catalogue's scopes. A site's recipes are read again only when its sources change."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._scopes: dict[tuple[str, ...], tuple[Scope, _Sites]] = {}

    def of(self, topic: str, ids: Sequence[str]) -> Scope:
        """The scope of a topic, or of the sources with these IDs."""
        if ids:
            packed = list({p.source.id: p for p in map(self._catalog.packed_source, ids)}.values())
            topics = {each.source.topic for each in packed if each.source.topic}
            topic = topic or (topics.pop() if len(topics) == 1 else None) or ""
        topic = topic and topic_name(self._catalog, topic)
        if not ids:
            packed = self._catalog.packed_sources(topic)
        grouped: dict[str, list[PackedSource]] = defaultdict(list)
        for each in packed:
            grouped[each.source.id if ids else each.source.site].append(each)
        key = (topic, *ids)
        scope, earlier = self._scopes.get(key, (None, {}))
        if scope and grouped == {name: own for name, (own, _) in earlier.items()}:
            return scope
        pack, sites = topic_pack(topic), {}
        earlier = earlier if scope and scope.topic == pack else {}
        for name, own in grouped.items():
            is_known = name in earlier and earlier[name][0] == own
            sites[name] = earlier[name] if is_known else (own, _databases(own, pack))
        databases = [forms for _, found in sites.values() for forms in found]
        sources = [each.source for each in packed]
        offers = {form.id: form.offers for form in chain(*databases)}
        schema = schema_of({s.id: offers[s.id] for s in sources if s.id in offers}, pack)
        scope = Scope(topic, sources, schema, databases, pack, roles_of(pack))
        self._scopes = {**dict(list(self._scopes.items())[-_MAX_SCOPES:]), key: (scope, sites)}
        return scope


def sampled_pay(scope: Scope, name: str) -> list[Pay]:
    """What the sources' sample records show of a salary."""
    keys = ((form, scope.schema.record_key(form.id, name)) for form in chain(*scope.databases))
    return [
        Pay.of(record, key)
        for form, key in islice(((form, key) for form, key in keys if key), _MOST_SAMPLED)
        for record in form.read().recipe.sampled_fields
    ]


def _databases(site: Sequence[PackedSource], topic: Topic | None) -> _Databases:
    """The sources of one site that can be asked, by database."""
    packed = {each.source.id: each for each in site}
    groups = map(searchable_sources, by_database([each.unpacked() for each in site]))
    return [[_summary(packed[f.id], f, topic) for f in forms] for forms in groups if forms]


def _summary(packed: PackedSource, form: SearchableSource, topic: Topic | None) -> SourceSummary:
    source, recipe = packed.source, form.recipe
    offers = offers_of(recipe, topic)
    texts = [source.name, source.heading or "", *chain(*(each.options for each in offers[0]))]
    for sample in recipe.samples:
        texts += [sample.words, *sample.titles]
        texts += [v for record in sample.records for v in record.values() if isinstance(v, str)]
    return SourceSummary(
        source.id,
        source.site,
        offers,
        recipe.filters,
        fold("\n".join(texts)),
        source.size,
        is_failing=source.status == "failing",
        is_slow=recipe.is_list or recipe.request.kind == "browser",
        _packed=packed,
    )
