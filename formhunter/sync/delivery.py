"""Getting each change from the catalogue's outbox into a feed once, whenever a run may die.

A line leaves the outbox only when a feed has it. For a JSON-lines file that is after each batch.
Other feeds are written when they close, so their lines wait until then. The next run looks into a
JSON-lines or CSV file for the lines that a kill left in doubt.
"""

import asyncio
import csv
import json
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from formhunter.catalog import Catalog
from formhunter.catalog.locks import RunLock
from formhunter.catalog.tables import outbox, syncs
from formhunter.items import ChangeItem

_BATCH = 500
_LINES_IN_DOUBT = 100_000
"""Other syncs of the killed run may have written so many lines amid a batch."""


class Feeds(NamedTuple):
    """What a run's feeds allow."""

    are_prompt: bool
    """Whether a line is safe as soon as it is sent."""
    file: Path | None
    """Shows what has been written. It is JSON lines if they are prompt, and else CSV."""


class Delivery:
    """Sends the outbox lines of the syncs that this run holds."""

    def __init__(
        self,
        catalog: Catalog,
        emit: Callable[[ChangeItem], Awaitable[bool]],
        feeds: Callable[[], Feeds],
    ) -> None:
        """`emit` is false if a pipeline failed."""
        self.has_failed = False
        """Whether a feed could not be written, so that it may lack what was sent."""
        self._database, self._emit, self._feeds = catalog.database, emit, feeds
        self._sent: dict[int, int] = {}
        """For each sync, the ID of its latest line that was sent."""
        self._failed: dict[int, set[int]] = {}

    @property
    def is_prompt(self) -> bool:
        """Whether a line is safe as soon as it is sent."""
        return self._feeds().are_prompt

    async def send(self, sync_id: int, counts: Counter[str]) -> None:
        """Send all that waits, and count it by its kind of change."""
        while lines := await asyncio.to_thread(self._next, sync_id, self._feeds()):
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

    def _next(self, sync_id: int, feeds: Feeds) -> Sequence[tuple[int, Any]]:
        with self._database.writing() as connection:
            lines = _waiting(connection, sync_id, self._sent.get(sync_id, 0))
            if lines and (file := feeds.file):
                size = file.stat().st_size if file.exists() else 0
                feed = {"path": str(file.resolve()), "start": size if feeds.are_prompt else None}
                _note_feed(connection, sync_id, feed)
        return lines

    def _confirm(self, sync_id: int) -> None:
        if self.has_failed:
            return
        is_sent = (outbox.c.sync_id == sync_id) & (outbox.c.id <= self._sent.get(sync_id, 0))
        with self._database.writing() as connection:
            ids = [*self._failed.get(sync_id, ())]
            failed: sa.BindParameter[Any] = sa.bindparam("failed", ids, literal_execute=True)
            connection.execute(outbox.delete().where(is_sent & outbox.c.id.not_in(failed)))
            _note_feed(connection, sync_id, None)


def recover(catalog: Catalog, lock: RunLock, sync_id: int | None = None) -> None:
    """Strike from the outbox what runs that have died had written to their feeds."""
    in_doubt = syncs.c.feed.is_not(None) & sa.exists().where(outbox.c.sync_id == syncs.c.id)
    if sync_id:
        in_doubt &= syncs.c.id == sync_id
    query = sa.select(*syncs.c["id", "holder", "feed"]).where(in_doubt)
    with catalog.database.writing() as connection:
        for sync in connection.execute(query).all():
            if sync.holder in (None, lock.number) or not lock.is_running(connection, sync.holder):
                _strike(connection, sync.id, set(map(_mark, _lines_of(**sync.feed))))
                _note_feed(connection, sync.id, None)


def _strike(connection: sa.Connection, sync_id: int, written: set[int]) -> None:
    after = 0
    while written and (lines := _waiting(connection, sync_id, after)):
        marks = {_mark(line): line_id for line_id, line in reversed(lines)}
        ids = [line_id for mark, line_id in marks.items() if mark in written]
        connection.execute(outbox.delete().where(outbox.c.id.in_(ids)))
        written.difference_update(marks)
        after = lines[-1][0]


def _waiting(connection: sa.Connection, sync_id: int, after: int) -> list[tuple[int, Any]]:
    """The next batch of a sync's lines, with their IDs."""
    is_next = (outbox.c.sync_id == sync_id) & (outbox.c.id > after)
    query = sa.select(outbox.c.id, outbox.c.line).where(is_next).order_by(outbox.c.id)
    return [(row.id, row.line) for row in connection.execute(query.limit(_BATCH))]


def _note_feed(connection: sa.Connection, sync_id: int, feed: Mapping[str, object] | None) -> None:
    connection.execute(syncs.update().where(syncs.c.id == sync_id).values(feed=feed))


def _lines_of(path: str, start: int | None) -> Iterator[Mapping[str, Any]]:
    """The whole lines of a JSON-lines file from `start` or, without that, of a CSV file."""
    # Without the file, as on another machine, the lines in doubt are sent again.
    with suppress(OSError, csv.Error):
        if Path(path).is_file():
            yield from _rows_of(Path(path)) if start is None else _objects_of(Path(path), start)


def _rows_of(path: Path) -> Iterator[Mapping[str, Any]]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        yield from csv.DictReader((line for line in file if line.endswith("\n")), strict=True)


def _objects_of(path: Path, start: int) -> Iterator[Mapping[str, Any]]:
    with path.open("rb") as file:
        file.seek(start)
        for text in islice(file, _LINES_IN_DOUBT):
            with suppress(ValueError):
                if isinstance(line := json.loads(text), dict):
                    yield line


def _mark(line: Mapping[str, Any]) -> int:
    """A hash, as a CSV file may have millions."""
    return hash(tuple(str(line.get(key)) for key in ("key", "change", "time")))
