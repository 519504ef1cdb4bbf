"""Reading one sync's records from the catalogue.

A record belongs to its source. A row of `synced` says that a sync has it, in which round it last
saw it, and whether it owes its feed word of it. So two syncs of one source each hear of a change.
"""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import starmap
from typing import Any, Literal

import sqlalchemy as sa

from formhunter.catalog import Catalog
from formhunter.catalog.tables import records, synced
from formhunter.common.text import text_key
from formhunter.harvest.keys import digest
from formhunter.results.model import Record
from formhunter.sync.claims import Claim

BATCH = 500
REFUSED = "refused"
"""Among a record's validators, the reason why its page could not be used."""

Selection = Literal["seen", "new", "missing", "due", "unread", "read", "refused"]
"""Of a sync's records, those `seen` in this round, yet to be reported as `new`, or `missing`.

The others go by the record's page. A record waits for one that is `due`, which a failure ends.
"""


@dataclass(slots=True)
class Stored:
    """A stored record, with this sync's row for it if it has one."""

    id: int
    key: str
    identity: str
    title: str
    url: str | None
    fields: dict[str, Any]
    listed: dict[str, Any] | None
    """As the listing shows it, if that is not all that is known."""
    first_seen: datetime
    last_changed: datetime
    gone_at: datetime | None
    page_read_at: datetime | None
    is_page_due: bool
    validators: dict[str, str] | None
    sync_id: int | None
    round: int | None
    """None once it has left a saved search."""
    change: Literal["new", "changed"] | None
    old: dict[str, Any] | None
    """What the sync's feed last had of it."""

    @property
    def record(self) -> Record:
        return Record(self.title, self.url, self.fields)

    @property
    def as_listed(self) -> Record:
        return Record(**self.listed) if self.listed else self.record


_OWN = ("sync_id", "round", "change", "old")
_COLUMNS = [(synced if name in _OWN else records).c[name] for name in Stored.__slots__]


class StoredRecords:
    """The stored records as one round of a sync sees them. Its plain methods block."""

    def __init__(self, catalog: Catalog, held: Claim, this_round: int) -> None:
        self.database, self.held, self._round = catalog.database, held, this_round
        self._is_own = synced.c.sync_id == held.id
        is_its = (synced.c.record_id == records.c.id) & self._is_own
        self.of_source = (
            sa.select(*_COLUMNS)
            .select_from(records.outerjoin(synced, is_its))
            .where(records.c.source_id == held.source_id)
        )
        self._members = sa.select(*_COLUMNS).select_from(synced.join(records, is_its))
        is_seen, is_there = synced.c.round == this_round, records.c.gone_at.is_(None)
        has_page = records.c.url.is_not(None) & is_there
        self._selections: dict[Selection, sa.ColumnElement[bool]] = {
            "seen": is_seen,
            "new": is_seen & (synced.c.change == "new"),
            "missing": (synced.c.round < this_round) & is_there,
            "due": records.c.is_page_due & is_there,
            "unread": has_page & records.c.page_read_at.is_(None) & synced.c.round.is_not(None),
            "read": has_page & records.c.page_read_at.is_not(None) & is_seen,
            "refused": records.c.validators[REFUSED].as_string().is_not(None) & is_seen,
        }

    async def batches(self, selection: Selection) -> AsyncIterator[list[Stored]]:
        after = 0
        while batch := await asyncio.to_thread(self.select, selection, after):
            yield batch
            after = batch[-1].id

    def select(self, selection: Selection, after: int) -> list[Stored]:
        with self.database.reading() as connection:
            return rows_of(connection, self.next_batch(self._selections[selection], after))

    def count(self, selection: Selection) -> int:
        query = self._members.with_only_columns(sa.func.count()).where(self._selections[selection])
        with self.database.reading() as connection:
            return int(connection.scalar(query) or 0)

    def new_namesakes(self, olds: Sequence[Stored]) -> list[Stored]:
        """The `new` records with these titles. One that another sync has reported keeps its key."""
        other = synced.alias()
        is_told = (other.c.record_id == records.c.id) & other.c.change.is_distinct_from("new")
        return self._namesakes(olds, self._selections["new"] & ~sa.exists().where(is_told))

    def strangers_like(self, new: Sequence[Stored]) -> list[Stored]:
        """The source's records with these titles that are gone, or that this sync does not hold."""
        return self._namesakes(new, records.c.gone_at.is_not(None) | synced.c.sync_id.is_(None))

    def _namesakes(
        self, given: Sequence[Stored], is_chosen: sa.ColumnElement[bool]
    ) -> list[Stored]:
        is_alike = records.c.likeness.in_({likeness_of(each.as_listed) for each in given})
        with self.database.reading() as connection:
            return rows_of(connection, self.of_source.where(is_alike & is_chosen))

    def has(self, identity: str) -> bool:
        with self.database.reading() as connection:
            return bool(rows_of(connection, self.of_source.where(records.c.identity == identity)))

    def rows_for(self, ids: Iterable[int]) -> sa.ColumnElement[bool]:
        return self._is_own & synced.c.record_id.in_(list(ids))

    def next_batch(self, is_chosen: sa.ColumnElement[bool], after: int) -> sa.Select[Any]:
        chosen = self._members.where(is_chosen & (synced.c.record_id > after))
        return chosen.order_by(synced.c.record_id).limit(BATCH)


def rows_of(connection: sa.Connection, query: sa.Select[Any]) -> list[Stored]:
    return list(starmap(Stored, connection.execute(query)))


def likeness_of(record: Record) -> str:
    return digest(text_key(record.title))
