"""Visiting the pages of a sync's records, for the first time and again."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime, timedelta

from formhunter.harvest.database import DatabaseHarvest
from formhunter.harvest.details import PageCounts
from formhunter.harvest.keys import digest
from formhunter.net.failures import FetchError
from formhunter.recipes import StaleRecipeError
from formhunter.sources.record_reader import Reading, RecordReader
from formhunter.sync.store import SyncStore
from formhunter.sync.stored import REFUSED, Selection, Stored

_SECONDS_UNSTORED = 2
_SPREAD = 16
_ODD_PAGES_CHECKED = 3
_UNSAFE = {REFUSED: "unsafe_link"}
"""Only a listing can show that such a link has become safe."""


class PageVisits:
    """Reads record pages and stores what they say. Make it before the listing is read."""

    def __init__(
        self,
        harvest: DatabaseHarvest,
        store: SyncStore,
        revisit: timedelta | None,
        counts: PageCounts,
    ) -> None:
        """`revisit` is how long a page stays fresh. With None, none is read."""
        self.post: Callable[[int, int], Awaitable[None]] | None = None
        """Once set, it is given the range of IDs whose pages have just been stored."""
        self._client, self._store, self._revisit = harvest.client, store, revisit
        self._counts = counts
        self._reader = RecordReader(harvest.client, harvest.target.topic)
        self._started = datetime.now(UTC)
        self._failed: set[int] = set()
        """The records whose page has failed in this run."""
        self._odd_pages = 0
        """Those that were not about their records while the source was up."""

    async def reading_of(self, missing: Stored) -> Reading | None:
        """What comes of asking for the page of a record that is not listed, if that is done."""
        if self._revisit is None or not missing.url or missing.validators == _UNSAFE:
            return None
        return await self._reader.read(missing.as_listed, self._validators(missing))

    async def visit(self, selection: Selection) -> None:
        """Read those of these pages that are due. Raises FetchError for what ends a run."""
        if self._revisit is None:
            return
        async for batch in self._store.batches(selection):
            wanted = [each for each in batch if self._is_due(each)]
            readings: list[tuple[Stored, Reading]] = []
            since = time.monotonic()
            try:
                if wanted:
                    await self._reader.learn([each.as_listed for each in wanted])
                for stored in wanted:
                    readings.append((stored, await self._read(stored)))
                    if time.monotonic() - since > _SECONDS_UNSTORED:
                        await self._note(readings)
                        readings, since = [], time.monotonic()
            except FetchError:
                await self._note(readings)
                raise
            await self._note(readings)

    def _is_due(self, stored: Stored) -> bool:
        if stored.page_read_at is None or self._revisit is None:
            return stored.id not in self._failed
        # Pages that were read together come due on different days.
        period = self._revisit * (1 - stored.id % _SPREAD / (2 * _SPREAD))
        is_earlier = stored.page_read_at < self._started
        return is_earlier and stored.page_read_at + period <= datetime.now(UTC)

    async def _read(self, stored: Stored) -> Reading:
        """The page of a listed record. What it says cannot make the record gone."""
        validators = self._validators(stored) if stored.page_read_at else {}
        reading = await self._reader.read(stored.as_listed, validators)
        if reading.state == "other_record" and self._odd_pages < _ODD_PAGES_CHECKED:
            # It may have been a notice that stands in for every page of the site.
            await self._check_source()
            reading = await self._reader.read(stored.as_listed, validators)
            self._odd_pages += reading.state == "other_record"
        self._counts.count(reading)
        if reading.state == "failed":
            self._failed.add(stored.id)
        elif reading.state not in ("read", "unchanged"):
            return Reading(reading.state, validators={REFUSED: reading.reason})
        marked = reading.validators and {**reading.validators, "template": self._template()}
        return Reading(reading.state, reading.record, marked)

    async def _check_source(self) -> None:
        """Wait until the source answers a sample. Raises FetchError if it does not."""
        client = self._client
        patience = client.session.crawler.settings.getfloat("FORMHUNTER_OUTAGE_WAIT")
        try:
            await client.fetcher.patiently(client.check_samples, patience)
        except (FetchError, StaleRecipeError) as error:
            reason = "outage" if client.fetcher.is_down else error.reason
            raise FetchError(reason, error.detail) from error

    def _validators(self, stored: Stored) -> dict[str, str]:
        """Those of the record's page, unless it would now be read in another way."""
        validators = dict(stored.validators or {})
        return validators if validators.pop("template", None) == self._template() else {}

    def _template(self) -> str:
        template = self._client.recipe.record_page
        return digest(template and template.model_dump(mode="json"))

    async def _note(self, readings: Sequence[tuple[Stored, Reading]]) -> None:
        if readings:
            await asyncio.to_thread(self._store.note_pages, readings)
            if self.post:
                await self.post(readings[0][0].id - 1, readings[-1][0].id)
