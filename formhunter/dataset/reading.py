"""Choosing the stored records to give."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from formhunter.catalog import Catalog, Source
from formhunter.catalog.ages import SourceAge
from formhunter.catalog.grouping import databases_of
from formhunter.catalog.opening import topic_name, topic_pack
from formhunter.catalog.record_reading import StoredRecord, read_records
from formhunter.common.errors import InputError
from formhunter.common.text import fold
from formhunter.common.times import parse_since
from formhunter.dataset.merging import merged_records
from formhunter.search.stored import database_ages
from formhunter.topics import Topic


def stored_records(
    catalog: Catalog,
    topic: str | None = None,
    source: str | None = None,
    since: str | date | None = None,
    *,
    merged: bool = False,
    gone: bool = False,
) -> Iterator[StoredRecord]:
    """The stored records of a topic, of a source, or of all. It reads as it is iterated.

    `since` keeps those that are new or changed since then. With `merged`, each is a
    `MergedRecord`. With `gone`, those that are gone come too. Bad arguments raise InputError
    at once.
    """
    sources = chosen_sources(catalog, topic, source)
    start = None if since is None else parse_since(since)
    if not merged:
        return read_records(catalog, [each.id for each in sources], start, gone=gone)
    return (
        record
        for pack, group in by_topic(sources, topic)
        for record in merged_records(catalog, group, pack)
        if (gone or not record.gone_at) and (not start or record.last_changed >= start)
    )


def chosen_sources(catalog: Catalog, topic: str | None, source: str | None) -> list[Source]:
    """The sources on a topic, or the one whose ID starts with `source`. Dead ones count too."""
    name = None if topic is None else topic_name(catalog, topic)
    if source is None:
        return catalog.sources(name)
    found = catalog.source(source)
    if name and fold(found.topic or "") != fold(name):
        raise InputError(f"the source {found.id} is not on the topic {name}")
    return [found]


def ages_of(catalog: Catalog, sources: Sequence[Source]) -> list[SourceAge]:
    """How old and how whole the stored records are, for each database of these sources."""
    grouped = [forms for each in databases_of(sources) if (forms := each.searchable)]
    return [age for age, _ in database_ages(catalog, sources, grouped)]


def by_topic(
    sources: Sequence[Source], topic: str | None
) -> list[tuple[Topic | None, list[Source]]]:
    """The sources of each topic, with its pack. A source without a topic stands alone."""
    groups = defaultdict(list)
    for each in sources:
        groups[fold(each.topic or each.id)].append(each)
    return [(topic_pack(topic or group[0].topic), group) for group in groups.values()]
