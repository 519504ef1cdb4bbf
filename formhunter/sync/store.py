"""One sync's records in the catalogue.

A record belongs to its source. A row of `synced` says that a sync has it, in which round it last
saw it, and whether it owes its feed word of it. So two syncs of one source each hear of a change.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import starmap
from typing import Any, Literal

import sqlalchemy as sa

from formhunter.catalog import Catalog
from formhunter.catalog.record_rows import delete_records, insert_records, update_records
from formhunter.catalog.tables import outbox, records, synced
from formhunter.common.text import text_key
from formhunter.harvest.database import DatabaseHarvest
from formhunter.harvest.keys import KeyedRecord, digest
from formhunter.items import ChangeItem
from formhunter.results.model import Record
from formhunter.sources.record_reader import Reading
from formhunter.sync.changes import as_json, old_values, relisted, with_first_dates
from formhunter.sync.claims import Claim

BATCH = 500

Selection = Literal["unread", "missing", "read"]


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
_SAVED = ("id", "identity", "last_changed", "gone_at", "page_read_at", "is_page_due", "validators")


class SyncStore:
    """Stores what one round of a sync finds. Each method is a transaction, and blocks."""

    def __init__(
        self,
        catalog: Catalog,
        held: Claim,
        this_round: int,
        harvest: DatabaseHarvest,
        details: bool,
    ) -> None:
        self.unchecked = 0
        """The records that were left out, as they do not show a field that is asked for."""
        self._database, self._held, self._round = catalog.database, held, this_round
        self._harvest, self._details, self._topic = harvest, details, harvest.target.topic
        self._is_own = synced.c.sync_id == held.id
        is_its = (synced.c.record_id == records.c.id) & self._is_own
        self._of_source = (
            sa.select(*_COLUMNS)
            .select_from(records.outerjoin(synced, is_its))
            .where(records.c.source_id == held.source_id)
        )
        self._members = sa.select(*_COLUMNS).select_from(synced.join(records, is_its))
        self._is_missing = (synced.c.round < this_round) & records.c.gone_at.is_(None)

    def take(self, listed: Sequence[KeyedRecord]) -> None:
        """Take in records of the listing."""
        with self._database.writing() as connection:
            known = self._of_source.where(records.c.identity.in_(k.identity for k in listed))
            stored = {each.identity: each for each in _rows(connection, known)}
            seen = [(stored[k.identity], k.record) for k in listed if k.identity in stored]
            self._see_again(connection, seen)
            self._add(connection, [keyed for keyed in listed if keyed.identity not in stored])

    def select(self, selection: Selection, after: int) -> list[Stored]:
        """The sync's next records: with a page `unread` or `read`, or `missing` from this round."""
        has_page = records.c.url.is_not(None) & records.c.gone_at.is_(None)
        is_chosen = {
            "missing": self._is_missing,
            "unread": has_page & records.c.page_read_at.is_(None) & synced.c.round.is_not(None),
            "read": has_page
            & records.c.page_read_at.is_not(None)
            & (synced.c.round == self._round),
        }[selection]
        with self._database.reading() as connection:
            return _rows(connection, self._next(is_chosen, after))

    def count(self, selection: Literal["due", "missing", "new", "seen"]) -> int:
        """How many of its records wait for their page, or are missing from this round or in it."""
        is_seen = synced.c.round == self._round
        is_chosen = {
            "due": records.c.is_page_due & records.c.gone_at.is_(None),
            "missing": self._is_missing,
            "new": is_seen & (synced.c.change == "new"),
            "seen": is_seen,
        }[selection]
        with self._database.reading() as connection:
            query = self._members.with_only_columns(sa.func.count()).where(is_chosen)
            return int(connection.scalar(query) or 0)

    def namesakes(self, missing: Sequence[Stored]) -> list[Stored]:
        """The records of this round that are yet to be reported as new, and have these titles."""
        is_new = (synced.c.change == "new") & (synced.c.round == self._round)
        is_alike = records.c.likeness.in_({_likeness(each.as_listed) for each in missing})
        with self._database.reading() as connection:
            return _rows(connection, self._of_source.where(is_alike & is_new))

    def has(self, identity: str) -> bool:
        with self._database.reading() as connection:
            return bool(_rows(connection, self._of_source.where(records.c.identity == identity)))

    def unite(self, pairs: Sequence[tuple[Stored, Stored]]) -> None:
        """Put each new record in the place of the missing one that it has turned out to be."""
        with self._database.writing() as connection:
            ids = [new.id for _, new in pairs]
            connection.execute(synced.delete().where(synced.c.record_id.in_(ids)))
            delete_records(connection, ids)
            seen = [(replace(old, identity=new.identity), new.as_listed) for old, new in pairs]
            self._see_again(connection, seen, is_renamed=True)

    def note_found(self, stored: Stored, listed: KeyedRecord | None, *, stays: bool) -> None:
        """Note that a missing record is still there, and how another query lists it."""
        with self._database.writing() as connection:
            seen = replace(stored, identity=listed.identity) if listed else stored
            record = listed.record if listed else stored.as_listed
            self._see_again(connection, [(seen, record)], is_renamed=True)
            if not stays:
                self._set_round(connection, [stored.id], None)

    def let_go(self, stored: Stored) -> None:
        """Take a record out of a saved search, and say nothing of it."""
        with self._database.writing() as connection:
            self._set_round(connection, [stored.id], None)

    def note_gone(self, gone: Sequence[Stored]) -> None:
        now = datetime.now(UTC)
        with self._database.writing() as connection:
            rows = [
                (replace(each, gone_at=now, is_page_due=False), each.record, each.as_listed)
                for each in gone
            ]
            self._save(connection, rows, touched=gone)

    def note_pages(self, readings: Sequence[tuple[Stored, Reading]]) -> None:
        """Take in what the records' own pages say. One that failed is asked for again next time."""
        now = datetime.now(UTC)
        with self._database.writing() as connection:
            query = self._of_source.where(records.c.id.in_(each.id for each, _ in readings))
            current, rows = {each.id: each for each in _rows(connection, query)}, []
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

    def post(self, after: int, upto: int | None, held_back: set[int]) -> int | None:
        """Move the next changes to the outbox, but for those of records that wait for their page.

        Returns the ID to go on after, or None if there were none.
        """
        is_owed = synced.c.change.is_not(None) | synced.c.round.is_(None)
        if upto is not None:
            is_owed &= synced.c.record_id <= upto
        with self._database.writing() as connection:
            owed = _rows(connection, self._next(is_owed, after))
            waits = (e.id for e in owed if e.is_page_due and e.round and self._details)
            held = held_back.intersection(each.id for each in owed).union(waits)
            ready = [each for each in owed if each.id not in held]
            fits = {each.id: self._harvest.fit_of(each.record) for each in ready}
            items = (self._item(each, fits=fits[each.id] == "fits") for each in ready)
            if lines := [{"sync_id": self._held.id, "line": vars(i)} for i in items if i]:
                connection.execute(outbox.insert(), lines)
            self.unchecked += sum(fit == "unchecked" for fit in fits.values())
            left = {e.id for e in ready if e.gone_at or not e.round or fits[e.id] != "fits"}
            connection.execute(synced.delete().where(self._rows_for(left)))
            told = synced.update().where(self._rows_for(each.id for each in ready))
            connection.execute(told.values(change=None, old=None))
        return owed[-1].id if owed else None

    def _item(self, stored: Stored, *, fits: bool) -> ChangeItem | None:
        old, time = None, stored.gone_at or stored.last_changed
        if stored.change == "new":
            change = "new" if fits and stored.round and not stored.gone_at else None
        elif stored.gone_at:
            change = "gone"
        else:
            old = stored.old and old_values(Record(**stored.old), stored.record, self._harvest.rule)
            change = "changed" if old else None
        if change is None:
            return None
        shown, when = as_json(stored.record), time.isoformat(timespec="seconds")
        return ChangeItem(
            change, stored.key, **shown, old=old, source=self._held.source_id, time=when
        )

    def _add(self, connection: sa.Connection, listed: Sequence[KeyedRecord]) -> None:
        wanted = [
            each for each in listed if self._may_fit(each.record, each.record, is_unread=True)
        ]
        now = datetime.now(UTC)
        rows = [
            {
                **as_json(keyed.record),
                **dict.fromkeys(("first_seen", "last_seen", "last_changed"), now),
                "source_id": self._held.source_id,
                "key": key,
                "identity": keyed.identity,
                "likeness": _likeness(keyed.record),
                "is_page_due": self._details and bool(keyed.record.url),
            }
            for keyed, key in zip(wanted, self._free_keys(connection, wanted), strict=True)
        ]
        self._join(connection, insert_records(connection, rows))

    def _free_keys(self, connection: sa.Connection, listed: Sequence[KeyedRecord]) -> list[str]:
        """The records' keys, with another in place of any that a stored record has kept."""
        keys = [keyed.key for keyed in listed]
        used = sa.select(records.c.key).where(records.c.source_id == self._held.source_id)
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
            if stored.gone_at or (listed != was_listed and self._differ(was_listed, listed)):
                now.page_read_at = None
            is_unread = now.page_read_at is None
            is_wanted = self._may_fit(listed, record, is_unread=is_unread)
            now.is_page_due |= is_wanted and self._details and is_unread and bool(record.url)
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
        if ids := [*joining, *rounds[self._round], *rounds[None]]:
            are_seen = records.update().where(records.c.id.in_(ids))
            connection.execute(are_seen.values(last_seen=datetime.now(UTC)))

    def _may_fit(self, listed: Record, whole: Record, *, is_unread: bool) -> bool:
        fit = self._harvest.fit_of(whole)
        may_change = self._details and is_unread and bool(listed.url)
        if fit == "fits" or (may_change and self._harvest.fit_of(listed) != "fails"):
            return True
        self.unchecked += fit == "unchecked"
        return False

    def _differ(self, old: Record, new: Record) -> bool:
        return bool(old_values(old, new, self._harvest.rule))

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
        ids |= {stored.id for stored, record, _ in rows if self._differ(stored.record, record)}
        saved = [
            {
                **{name: getattr(stored, name) for name in _SAVED},
                **as_json(record),
                "listed": None if as_json(listed) == as_json(record) else as_json(listed),
                "likeness": _likeness(listed),
                "last_changed": now if stored.id in ids else stored.last_changed,
            }
            for stored, record, listed in rows
        ]
        update_records(connection, saved)
        if olds := [{"at": s.id, "old": as_json(s.record)} for s, _, _ in rows if s.id in ids]:
            is_told = (synced.c.record_id == sa.bindparam("at")) & synced.c.change.is_(None)
            connection.execute(synced.update().where(is_told).values(change="changed"), olds)

    def _join(self, connection: sa.Connection, ids: Iterable[int]) -> None:
        own = {"sync_id": self._held.id, "round": self._round, "change": "new"}
        if rows := [{**own, "record_id": at} for at in ids]:
            connection.execute(synced.insert(), rows)

    def _set_round(self, connection: sa.Connection, ids: Sequence[int], value: int | None) -> None:
        if ids:
            connection.execute(synced.update().where(self._rows_for(ids)).values(round=value))

    def _rows_for(self, ids: Iterable[int]) -> sa.ColumnElement[bool]:
        return self._is_own & synced.c.record_id.in_(list(ids))

    def _next(self, is_chosen: sa.ColumnElement[bool], after: int) -> sa.Select[Any]:
        chosen = self._members.where(is_chosen & (synced.c.record_id > after))
        return chosen.order_by(synced.c.record_id).limit(BATCH)


def _rows(connection: sa.Connection, query: sa.Select[Any]) -> list[Stored]:
    return list(starmap(Stored, connection.execute(query)))


def _likeness(record: Record) -> str:
    return digest(text_key(record.title))
