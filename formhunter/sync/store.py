"""Storing what one round of a sync finds."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from formhunter.catalog import Catalog
from formhunter.catalog.record_rows import delete_records, insert_records, update_records
from formhunter.catalog.tables import records, synced
from formhunter.harvest.database import DatabaseHarvest
from formhunter.harvest.keys import KeyedRecord, digest
from formhunter.results.model import Record
from formhunter.sources.record_reader import Reading
from formhunter.sync.changes import as_json, old_values, relisted, with_first_dates
from formhunter.sync.claims import Claim
from formhunter.sync.stored import Stored, StoredRecords, likeness_of, rows_of

_SAVED = ("id", "identity", "last_changed", "gone_at", "page_read_at", "is_page_due", "validators")


class SyncStore(StoredRecords):
    """Stores what one round of a sync finds. Each method is a transaction, and blocks."""

    def __init__(
        self,
        catalog: Catalog,
        held: Claim,
        this_round: int,
        harvest: DatabaseHarvest,
        details: bool,
    ) -> None:
        super().__init__(catalog, held, this_round)
        self.unchecked = 0
        """The records that were left out, as they do not show a field that is asked for."""
        self._harvest, self.details, self._topic = harvest, details, harvest.target.topic

    def take(self, listed: Sequence[KeyedRecord]) -> None:
        """Take in records of the listing."""
        with self.database.writing() as connection:
            known = self.of_source.where(records.c.identity.in_(k.identity for k in listed))
            stored = {each.identity: each for each in rows_of(connection, known)}
            seen = [(stored[k.identity], k.record) for k in listed if k.identity in stored]
            self._see_again(connection, seen)
            self._add(connection, [keyed for keyed in listed if keyed.identity not in stored])

    def unite(self, pairs: Sequence[tuple[Stored, Stored]]) -> None:
        """Put each new record in the place of the missing one that it has turned out to be."""
        with self.database.writing() as connection:
            ids = [new.id for _, new in pairs]
            connection.execute(synced.delete().where(synced.c.record_id.in_(ids)))
            delete_records(connection, ids)
            seen = [(replace(old, identity=new.identity), new.as_listed) for old, new in pairs]
            self._see_again(connection, seen, is_renamed=True)

    def note_found(self, stored: Stored, listed: KeyedRecord | None, *, stays: bool) -> None:
        """Note that a missing record is still there, and how another query lists it."""
        with self.database.writing() as connection:
            seen = replace(stored, identity=listed.identity) if listed else stored
            record = listed.record if listed else stored.as_listed
            self._see_again(connection, [(seen, record)], is_renamed=True)
            if not stays:
                self._set_round(connection, [stored.id], None)

    def let_go(self, stored: Stored) -> None:
        """Take a record out of a saved search, and say nothing of it."""
        with self.database.writing() as connection:
            self._set_round(connection, [stored.id], None)

    def note_gone(self, gone: Sequence[Stored]) -> None:
        now = datetime.now(UTC)
        with self.database.writing() as connection:
            rows = [
                (replace(each, gone_at=now, is_page_due=False), each.record, each.as_listed)
                for each in gone
            ]
            self._save(connection, rows, touched=gone)

    def note_pages(self, readings: Sequence[tuple[Stored, Reading]]) -> None:
        """Take in what the records' own pages say. One that failed is asked for again next time."""
        now = datetime.now(UTC)
        with self.database.writing() as connection:
            query = self.of_source.where(records.c.id.in_(each.id for each, _ in readings))
            current, rows = {each.id: each for each in rows_of(connection, query)}, []
            for asked, reading in readings:
                stored = current.get(asked.id)
                if stored is None or stored.as_listed != asked.as_listed:
                    continue  # another sync has changed it meanwhile
                read_at = stored.page_read_at if reading.state == "failed" else now
                record = with_first_dates(stored.record, reading.record or stored.record)
                stored = replace(stored, page_read_at=read_at, is_page_due=False)
                stored.validators = dict(reading.validators) or None
                rows.append((stored, record, stored.as_listed))
            self._save(connection, rows)
            _note_seen(connection, [each.id for each, reading in readings if reading.record])

    def _add(self, connection: sa.Connection, listed: Sequence[KeyedRecord]) -> None:
        wanted = [
            each for each in listed if self._may_fit(each.record, each.record, is_unread=True)
        ]
        now = datetime.now(UTC)
        rows = [
            {
                **as_json(keyed.record),
                **dict.fromkeys(("first_seen", "last_seen", "last_changed"), now),
                "source_id": self.held.source_id,
                "key": key,
                "identity": keyed.identity,
                "likeness": likeness_of(keyed.record),
                "is_page_due": self.details and bool(keyed.record.url),
            }
            for keyed, key in zip(wanted, self._free_keys(connection, wanted), strict=True)
        ]
        self._join(connection, insert_records(connection, rows))

    def _free_keys(self, connection: sa.Connection, listed: Sequence[KeyedRecord]) -> list[str]:
        """The records' keys, with another in place of any that a stored record has kept."""
        keys = [keyed.key for keyed in listed]
        used = sa.select(records.c.key).where(records.c.source_id == self.held.source_id)
        while taken := set(connection.scalars(used.where(records.c.key.in_(keys)))):
            keys = [
                digest(key, k.identity) if key in taken else key
                for key, k in zip(keys, listed, strict=True)
            ]
        return keys

    def _see_again(
        self,
        connection: sa.Connection,
        seen: Sequence[tuple[Stored, Record]],
        *,
        is_renamed: bool = False,
    ) -> None:
        rows, revived, joining = [], [], []
        rounds: dict[int | None, list[int]] = {self._round: [], None: []}
        for stored, shown in seen:
            listed, was_listed = Record(shown.title, shown.url, shown.fields), stored.as_listed
            record, now = stored.record, replace(stored, gone_at=None)
            if listed != was_listed:
                record = relisted(stored.record, was_listed, listed, self._topic)
            if stored.gone_at or (listed != was_listed and self.changes(was_listed, listed)):
                now.page_read_at = None
            is_unread = now.page_read_at is None
            is_wanted = self._may_fit(listed, record, is_unread=is_unread)
            now.is_page_due |= is_wanted and self.details and is_unread and bool(record.url)
            if stored.sync_id:
                rounds[self._round if is_wanted else None].append(stored.id)
            elif is_wanted:
                joining.append(stored.id)
            else:
                continue
            revived += [stored] * bool(stored.gone_at)
            if is_renamed or now != stored or listed != was_listed:
                rows.append((now, record, listed))
        self._save(connection, rows, touched=revived)
        self._join(connection, joining)
        for value, ids in rounds.items():
            self._set_round(connection, ids, value)
        _note_seen(connection, [*joining, *rounds[self._round], *rounds[None]])

    def _may_fit(self, listed: Record, whole: Record, *, is_unread: bool) -> bool:
        fit = self._harvest.fit_of(whole)
        may_change = self.details and is_unread and bool(listed.url)
        if fit == "fits" or (may_change and self._harvest.fit_of(listed) != "fails"):
            return True
        self.unchecked += fit == "unchecked"
        return False

    def changes(self, old: Record, new: Record) -> dict[str, Any]:
        """The old values of what has changed, in the columns that the user has kept."""
        return old_values(self._harvest.shown(old), self._harvest.shown(new), self._harvest.rule)

    def _save(
        self,
        connection: sa.Connection,
        rows: Sequence[tuple[Stored, Record, Record]],
        touched: Iterable[Stored] = (),
    ) -> None:
        """Write each stored record as it is now, whole and as listed. Its syncs hear of a change.

        The `touched` ones count as changed whatever they show.
        """
        now, ids = datetime.now(UTC), {each.id for each in touched}
        ids |= {stored.id for stored, record, _ in rows if self.changes(stored.record, record)}
        saved = [
            {
                **{name: getattr(stored, name) for name in _SAVED},
                **as_json(record),
                "listed": None if as_json(listed) == as_json(record) else as_json(listed),
                "likeness": likeness_of(listed),
                "last_changed": now if stored.id in ids else stored.last_changed,
            }
            for stored, record, listed in rows
        ]
        update_records(connection, saved)
        if olds := [{"at": s.id, "old": as_json(s.record)} for s, _, _ in rows if s.id in ids]:
            is_told = (synced.c.record_id == sa.bindparam("at")) & synced.c.change.is_(None)
            connection.execute(synced.update().where(is_told).values(change="changed"), olds)

    def _join(self, connection: sa.Connection, ids: Iterable[int]) -> None:
        own = {"sync_id": self.held.id, "round": self._round, "change": "new"}
        if rows := [{**own, "record_id": at} for at in ids]:
            connection.execute(synced.insert(), rows)

    def _set_round(self, connection: sa.Connection, ids: Sequence[int], value: int | None) -> None:
        if ids:
            connection.execute(synced.update().where(self.rows_for(ids)).values(round=value))


def _note_seen(connection: sa.Connection, ids: Sequence[int]) -> None:
    if ids:
        are_seen = records.update().where(records.c.id.in_(ids))
        connection.execute(are_seen.values(last_seen=datetime.now(UTC)))
