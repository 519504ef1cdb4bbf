"""One record for each thing that a topic's sources have, merged as a search merges its hits."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from formhunter.catalog import Catalog, Source
from formhunter.catalog.grouping import searchable_sources
from formhunter.catalog.record_reading import StoredRecord, read_records
from formhunter.common.values import is_placeholder
from formhunter.dataset.blocking import batches
from formhunter.dataset.model import MergedRecord, SourceRecord
from formhunter.results.model import Record
from formhunter.search.likeness import Roles, Traits, roles_of, traits_of
from formhunter.search.merging import RankedRecord, merge, rank, ranked_record
from formhunter.search.model import Hit, Origin
from formhunter.search.schema import global_schema
from formhunter.topics import Topic


def merged_records(
    catalog: Catalog, sources: Sequence[Source], topic: Topic | None
) -> Iterator[MergedRecord]:
    """Each thing that the sources have or had. One that none has any more has `gone_at`."""
    roles, sites = roles_of(topic), {each.id: each.site for each in sources}
    schema = global_schema(searchable_sources(sources), topic)

    spellings = {each.name: each.name for each in topic.fields} if topic else {}

    @lru_cache(maxsize=1024)
    def renamed(keys: tuple[str, ...]) -> list[str]:
        """A field that the topic lacks is spelled as in the first record that has it."""
        pairs = zip(schema.renamed(dict.fromkeys(keys, "")), keys, strict=True)
        spelled = [(spellings.setdefault(name, key), key) for name, key in pairs]
        return [key if name in keys else name for name, key in spelled]

    def prepared(record: StoredRecord) -> tuple[StoredRecord, Traits]:
        named = zip(renamed(tuple(record.fields)), record.fields.values(), strict=True)
        fields = {name: value for name, value in named if not is_placeholder(value, name)}
        traits = traits_of(Record(record.title, record.url, fields), roles)
        return replace(record, fields=fields), traits

    records = read_records(catalog, list(sites), gone=True)
    for batch in batches(map(prepared, records), roles):
        if len(batch) == 1:
            yield _merged(batch[0], batch, batch, sites, roles)
            continue
        for shown, past in _things(batch, sites, roles):
            places = sorted(entry.place for entry in (*shown, *past))
            giving, everything = [batch[e.place] for e in shown], [batch[at] for at in places]
            yield _merged(rank([shown])[0], giving, everything, sites, roles)


def _things(
    batch: Sequence[StoredRecord], sites: Mapping[str, str], roles: Roles
) -> Iterator[tuple[list[RankedRecord], list[RankedRecord]]]:
    """For each thing, the records that give its values, and the gone ones that once did.

    An entry's `place` is that of its record in the batch. What is gone never decides how the
    others are merged.
    """
    entries = []
    twins: Counter[object] = Counter()
    for at, each in enumerate(batch):
        look = each.source, each.title, each.url, repr(each.fields), not each.gone_at
        record = Record(each.title, each.url, each.fields, copy=twins[look])
        twins[look] += 1
        origin = Origin(each.source, sites[each.source], each.url)
        entries.append(ranked_record(record, origin, roles, at))
    present = [entry for entry in entries if not batch[entry.place].gone_at]
    groups = {frozenset(entry.place for entry in group): group for group in merge(present, roles)}
    for group in merge(entries, roles) if len(present) < len(entries) else ():
        past = [entry for entry in group if batch[entry.place].gone_at]
        rest = frozenset(entry.place for entry in group if not batch[entry.place].gone_at)
        if rest in groups:
            yield groups.pop(rest), past
        elif past:
            yield past, []
    yield from ((group, []) for group in groups.values())


def _merged(
    hit: Hit | StoredRecord,
    records: Sequence[StoredRecord],
    everything: Sequence[StoredRecord],
    sites: Mapping[str, str],
    roles: Roles,
) -> MergedRecord:
    """`records` gave the hit's values. `everything` has the gone ones too, oldest first."""
    main = next(each for each in records if each.title == hit.title)
    # The first to be stored names the thing, even once it is gone, so that the key lasts.
    first = everything[0]
    gone_at = max((each.gone_at for each in records if each.gone_at), default=None)
    return MergedRecord(
        key=f"{first.source}:{first.key}",
        title=main.title,
        url=main.url,
        fields=dict(hit.fields),
        source=main.source,
        first_seen=min(each.first_seen for each in everything),
        last_seen=max(each.last_seen for each in records),
        last_changed=max(max(e.last_changed, e.gone_at or e.last_changed) for e in everything),
        gone_at=gone_at,
        field_sources={
            name: next(each.source for each in records if each.fields.get(name) == value)
            for name, value in hit.fields.items()
        },
        sources=tuple(
            SourceRecord(
                each.source,
                sites[each.source],
                each.key,
                each.url,
                {
                    name: value
                    for name, value in each.fields.items()
                    if name not in roles.shared or value != hit.fields.get(name)
                },
            )
            for each in records
        ),
    )
