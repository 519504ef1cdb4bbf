"""Reading stored records, a batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from formhunter.catalog.record_index import renames_of
from formhunter.catalog.store import Catalog
from formhunter.catalog.tables import records
from formhunter.recipes.renames import renamed_fields

_BATCH = 2000


@dataclass(frozen=True, slots=True)
class StoredRecord:
    """A record as a sync last stored it, with the user's names for its columns."""

    key: str
    title: str
    url: str | None
    fields: dict[str, Any]
    source: str
    first_seen: datetime
    last_seen: datetime
    last_changed: datetime
    gone_at: datetime | None


def read_records(
    catalog: Catalog,
    source_ids: Sequence[str],
    since: datetime | None = None,
    *,
    gone: bool = False,
) -> Iterator[StoredRecord]:
    """The sources' records in the order of their storing. With `gone`, those that are gone too.

    `since` keeps what was new, changed or gone at that time or later. No connection is held
    between batches, so a slow reader holds up no sync.
    """
    ends = sa.select(sa.func.min(records.c.id), sa.func.max(records.c.id))
    with catalog.database.reading() as connection:
        first, last = connection.execute(ends.where(records.c.source_id.in_(source_ids))).one()
        renames = renames_of(connection, source_ids)
    query = (
        sa.select(
            *records.c["key", "title", "url", "fields", "source_id"],
            *records.c["first_seen", "last_seen", "last_changed", "gone_at"],
        )
        # As an expression it uses no index, by which each batch would read the whole source.
        .where((records.c.source_id + "").in_(source_ids))
        .order_by(records.c.id)
    )
    if not gone:
        query = query.where(records.c.gone_at.is_(None))
    if since:
        query = query.where((records.c.last_changed >= since) | (records.c.gone_at >= since))
    for start in range(first, last + 1, _BATCH) if first is not None else ():
        with catalog.database.reading() as connection:
            batch = query.where(records.c.id.between(start, start + _BATCH - 1))
            rows = connection.execute(batch).all()
        for record in (StoredRecord(*row) for row in rows):
            own = renames.get(record.source)
            yield replace(record, fields=renamed_fields(record.fields, own)) if own else record
