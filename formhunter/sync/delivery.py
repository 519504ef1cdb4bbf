"""Getting each change from the catalogue's outbox into a feed once, whenever a run may die.

A line leaves the outbox only when a feed has it. For a JSON-lines file that is after each batch,
and the next run looks into the file for the batch that a kill left in doubt. Other feeds are
written when they close, so their lines wait until then.
"""

import asyncio
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from formhunter.catalog import Catalog
from formhunter.catalog.locks import RunLock
from formhunter.catalog.tables import outbox, syncs
from formhunter.items import ChangeItem

_BATCH = 500
_LINES_IN_DOUBT = 100_000
"""Other syncs of the killed run may have written so many lines amid a batch."""


class Delivery:
    """Sends the outbox lines of the syncs that this run holds."""

    def __init__(
        self,
        catalog: Catalog,
        emit: Callable[[ChangeItem], Awaitable[bool]],
        line_files: Callable[[], Sequence[Path] | None],
    ) -> None:
        """`emit` is false if a pipeline failed. `line_files` is None if a feed is not of lines."""
        self.has_failed = False
        """Whether a feed could not be written, so that it may lack what was sent."""
        self._database, self._emit, self._line_files = catalog.database, emit, line_files
        self._sent: dict[int, int] = {}
        """For each sync, the ID of its latest line that was sent."""
        self._failed: dict[int, set[int]] = {}

    @property
    def is_prompt(self) -> bool:
        """Whether a line is safe as soon as it is sent."""
        return self._line_files() is not None

    async def send(self, sync_id: int, counts: Counter[str]) -> None:
        """Send all that waits, and count it by its kind of change."""
        while lines := await asyncio.to_thread(self._next, sync_id, self._line_files()):
            try:
                for line_id, line in lines:
                    if await self._emit(ChangeItem(**line)):
                        counts[line["change"]] += 1
                    else:
                        self._failed.setdefault(sync_id, set()).add(line_id)
                        counts["unsent"] += 1
                    self._sent[sync_id] = line_id
            finally:
                if self.is_prompt:
                    self._confirm(sync_id)

    def close(self) -> None:
        """Note that the feeds have been stored."""
        for sync_id in self._sent:
            self._confirm(sync_id)

    def _next(self, sync_id: int, files: Sequence[Path] | None) -> Sequence[tuple[int, Any]]:
        is_next = (outbox.c.sync_id == sync_id) & (outbox.c.id > self._sent.get(sync_id, 0))
        query = sa.select(outbox.c.id, outbox.c.line).where(is_next).order_by(outbox.c.id)
        with self._database.writing() as connection:
            lines = [(row.id, row.line) for row in connection.execute(query.limit(_BATCH))]
            if lines and files:
                size = files[0].stat().st_size if files[0].exists() else 0
                feed = {"path": str(files[0].resolve()), "start": size}
                connection.execute(syncs.update().where(syncs.c.id == sync_id).values(feed=feed))
        return lines

    def _confirm(self, sync_id: int) -> None:
        if self.has_failed:
            return
        is_sent = (outbox.c.sync_id == sync_id) & (outbox.c.id <= self._sent.get(sync_id, 0))
        with self._database.writing() as connection:
            ids = [*self._failed.get(sync_id, ())]
            failed: sa.BindParameter[Any] = sa.bindparam("failed", ids, literal_execute=True)
            connection.execute(outbox.delete().where(is_sent & outbox.c.id.not_in(failed)))


def recover(catalog: Catalog, lock: RunLock, sync_id: int | None = None) -> None:
    """Strike from the outbox what runs that have died had written to their feeds."""
    in_doubt = syncs.c.feed.is_not(None) & sa.exists().where(outbox.c.sync_id == syncs.c.id)
    query = sa.select(*syncs.c["id", "holder", "feed"]).where(in_doubt)
    with catalog.database.writing() as connection:
        for sync in connection.execute(
            query.where(syncs.c.id == sync_id) if sync_id else query
        ).all():
            if sync.holder not in (None, lock.number) and lock.is_running(connection, sync.holder):
                continue
            written = set(map(_mark, _lines_of(Path(sync.feed["path"]), sync.feed["start"])))
            waiting = sa.select(*outbox.c["id", "line"]).where(outbox.c.sync_id == sync.id)
            lines = connection.execute(waiting.order_by(outbox.c.id).limit(2 * _BATCH))
            ids = [line_id for line_id, line in lines if _mark(line) in written]
            connection.execute(outbox.delete().where(outbox.c.id.in_(ids)))
            connection.execute(syncs.update().where(syncs.c.id == sync.id).values(feed=None))


def _lines_of(path: Path, start: int) -> Iterator[Mapping[str, Any]]:
    # Without the file, as on another machine, its last batch is sent again.
    with suppress(OSError), path.open("rb") as file:
        file.seek(start)
        for _, text in zip(range(_LINES_IN_DOUBT), file, strict=False):
            with suppress(ValueError):
                if isinstance(line := json.loads(text), dict):
                    yield line


def _mark(line: Mapping[str, Any]) -> tuple[str, ...]:
    return tuple(str(line.get(key)) for key in ("key", "change", "time"))
