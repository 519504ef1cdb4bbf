"""Moving the changes that a sync owes its feed to the outbox, and on to the feed."""

import asyncio
from collections import Counter

from formhunter.catalog.tables import outbox, synced
from formhunter.harvest.database import DatabaseHarvest
from formhunter.items import ChangeItem
from formhunter.results.model import Record
from formhunter.sync.changes import as_json
from formhunter.sync.delivery import Delivery
from formhunter.sync.store import SyncStore
from formhunter.sync.stored import Stored, rows_of


class Poster:
    """Reports the changes of one sync, and counts them by their kinds."""

    def __init__(
        self, store: SyncStore, harvest: DatabaseHarvest, delivery: Delivery, counts: Counter[str]
    ) -> None:
        self.held_back: set[int] = set()
        """The new records that may yet turn out to be old ones."""
        self._store, self._harvest, self._delivery, self._counts = store, harvest, delivery, counts

    async def post(self, after: int = 0, upto: int | None = None) -> None:
        """Report the changes of the records with these IDs, unless they must wait."""
        while last := await asyncio.to_thread(self._move_batch, after, upto):
            await self._delivery.send(self._store.held.id, self._counts)
            after = last

    def _move_batch(self, after: int, upto: int | None) -> int | None:
        """Returns the ID to go on after, or None if no change was left."""
        store = self._store
        is_owed = synced.c.change.is_not(None) | synced.c.round.is_(None)
        if upto is not None:
            is_owed &= synced.c.record_id <= upto
        with store.database.writing() as connection:
            owed = rows_of(connection, store.next_batch(is_owed, after))
            lines, kept, left = [], list[int](), list[int]()
            for stored in (each for each in owed if not self._must_wait(each)):
                fit = self._harvest.fit_of(stored.record)
                store.unchecked += fit == "unchecked"
                stays = fit == "fits" and bool(stored.round) and not stored.gone_at
                (kept if stays else left).append(stored.id)
                if item := self._item(stored, stays=stays):
                    lines.append({"sync_id": store.held.id, "line": vars(item)})
            if lines:
                connection.execute(outbox.insert(), lines)
            connection.execute(synced.delete().where(store.rows_for(left)))
            told = synced.update().where(store.rows_for(kept))
            connection.execute(told.values(change=None, old=None))
        return owed[-1].id if owed else None

    def _must_wait(self, stored: Stored) -> bool:
        awaits_page = stored.is_page_due and bool(stored.round) and self._store.details
        return awaits_page or stored.id in self.held_back

    def _item(self, stored: Stored, *, stays: bool) -> ChangeItem | None:
        old, time = None, stored.gone_at or stored.last_changed
        record = self._harvest.shown(stored.record)
        if stored.change == "new":
            change = "new" if stays else None
        elif stored.gone_at:
            change = "gone"
        else:
            old = stored.old and self._store.changes(Record(**stored.old), stored.record)
            change = "changed" if old else None
        if change is None:
            return None
        shown, when = as_json(record), time.isoformat(timespec="seconds")
        source = self._store.held.source_id
        return ChangeItem(change, stored.key, **shown, old=old, source=source, time=when)
