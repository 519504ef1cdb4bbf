"""One run of one sync: the listing, the record pages, what is missing, and the feed."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta

from formhunter.catalog import Catalog
from formhunter.crawl.jobs.store import Job
from formhunter.harvest.database import INTERRUPTED, DatabaseHarvest
from formhunter.harvest.details import PageCounts
from formhunter.harvest.keys import KeyedRecord, digest
from formhunter.harvest.report import Report, worst
from formhunter.harvest.targets import Target
from formhunter.net.failures import FetchError
from formhunter.sources.client import SourceClient
from formhunter.sources.completeness import LEAVES_OUT, RESUMED, Completeness, partial
from formhunter.sources.record_reader import Reading, RecordReader
from formhunter.sync import bookmark, claims
from formhunter.sync.delivery import Delivery
from formhunter.sync.lookup import TitleLookup
from formhunter.sync.pairing import pairs_of
from formhunter.sync.store import BATCH, Selection, Stored, SyncStore

_FULL_CHECKS_EVERY = 10
"""In rounds. In the others, a listing that was once proven gets the fewest checks."""
_SECONDS_UNSTORED = 2
_REQUESTS_PER_SPOT_CHECK = 25
_SPREAD = 16
_REFUSED = {"refused": "unsafe_link"}
"""Kept in place of a page's validators: only a listing can show that its link is safe."""

MAY_BE_GONE = Completeness(
    "unknown", "may_be_gone", "records have left the search, and may have left the source"
)


class SyncRun:
    """Brings the stored records of one sync up to date, and reports each change."""

    def __init__(
        self,
        client: SourceClient,
        target: Target,
        catalog: Catalog,
        held: claims.Claim,
        delivery: Delivery,
        *,
        budget: int,
        revisit: timedelta | None,
    ) -> None:
        """`revisit` is how long a record page stays fresh. With None, none is read."""
        self._client, self._target, self._catalog = client, target, catalog
        self._held, self._delivery, self._budget, self._revisit = held, delivery, budget, revisit
        self._reader = RecordReader(client, target.topic)
        self._counts = Counter(dict.fromkeys(("records", "new", "changed", "gone"), 0))
        self._pages = PageCounts()
        self._ends: list[Completeness] = []
        self._end: Completeness | None = None
        self._has_failed = False
        self._started = datetime.now(UTC)
        self._held_back: set[int] = set()
        self._asked_for: set[int] = set()
        """The records whose page has failed in this run."""

    async def run(self) -> None:
        try:
            await self._delivery.send(self._held.id, self._counts)
            with closing(Job(None)) as job, closing(self._begin(job)):
                await self._sync(job)
            self._end = self._verdict()
        finally:
            end, lets_go = self._end or INTERRUPTED, self._delivery.is_prompt
            self._counts["stored"] = claims.finish(self._catalog, self._held, end, lets_go=lets_go)

    def report(self) -> Report:
        counts = {**self._counts, "requests": self._client.session.requests}
        counts |= {"pages": self._pages.read} if self._revisit is not None else {}
        return Report(self._end or INTERRUPTED, self._has_failed, counts, notes=[*self._notes()])

    def _begin(self, job: Job) -> DatabaseHarvest:
        held, client, budget = self._held, self._client, self._budget
        packed = held.bookmark
        self._spent = bookmark.unpack(packed, job, client.recipe, budget) if packed else 0
        this_round = held.round if self._spent else claims.begin_round(self._catalog, held)
        was_proven = bool(held.complete_at and this_round % _FULL_CHECKS_EVERY)
        self._harvest = DatabaseHarvest(
            client, self._target, budget + self._spent, job, skips=True, was_proven=was_proven
        )
        details = self._revisit is not None
        self._store = SyncStore(self._catalog, held, this_round, self._harvest, details)
        return self._harvest

    async def _sync(self, job: Job) -> None:
        session, harvest = self._client.session, self._harvest
        due = await asyncio.to_thread(self._store.count, "due")
        if due and self._revisit is not None:
            # Or a listing that takes nearly all the requests would keep them waiting for ever.
            session.max_requests = self._budget // 2
            with suppress(FetchError):
                await self._read_pages("unread")
        listing = await self._list(job)
        session.max_requests = self._budget
        await self._pair_up()
        try:
            if harvest.stop is None:
                await self._judge_missing(listing)
            if self._revisit is not None and not self._has_failed:
                await self._read_pages("unread")
        except FetchError as error:
            self._pages.stop = partial(error.reason, error.detail)
        await self._post()
        if self._revisit is not None:
            self._pages.due = await asyncio.to_thread(self._store.count, "due")
            if not (harvest.stop or self._pages.stop):
                with suppress(FetchError):  # these can wait
                    await self._read_pages("read")

    async def _list(self, job: Job) -> Completeness:
        harvest, batch, listed = self._harvest, list[KeyedRecord](), 0
        async for keyed in harvest.records():
            listed += 1
            self._counts["records"] += 1
            if listed > harvest.restored:
                batch.append(keyed)
            if len(batch) == BATCH:
                await asyncio.to_thread(self._store.take, batch)
                batch = []
        await asyncio.to_thread(self._store.take, batch)
        stop, end = harvest.stop, harvest.completeness
        if stop is None or stop.reason == "max_requests":
            packed = bookmark.pack(job, self._client.recipe) if stop else None
            await asyncio.to_thread(claims.keep_bookmark, self._catalog, self._held, packed)
        self._has_failed = bool(stop and stop.reason != "max_requests" and not harvest.fresh)
        self._ends.append(RESUMED if self._spent and not (stop or end.is_partial) else end)
        return self._ends[-1]

    async def _pair_up(self) -> None:
        """Unite the new records with the missing ones that they are. That needs the whole list."""
        store, keys = self._store, self._harvest.keys
        if keys is None or not await asyncio.to_thread(store.count, "missing"):
            return
        new, seen = await asyncio.to_thread(lambda: (store.count("new"), store.count("seen")))
        async for missing in self._batches("missing"):
            namesakes = await asyncio.to_thread(store.namesakes, missing)
            pairs = pairs_of(missing, namesakes, keys, are_ids_new=2 * new > seen)
            if self._harvest.stop:
                self._held_back.update(each.id for _, each in pairs)
            elif pairs:
                await asyncio.to_thread(store.unite, pairs)

    async def _judge_missing(self, listing: Completeness) -> None:
        """Find out what has become of the records that the listing lacks."""
        assert self._harvest.keys is not None
        lookup = TitleLookup(self._client, self._harvest.keys)
        doubts = len(self._ends)
        try:
            if listing.is_complete and self._target.is_whole:
                if await self._are_delisted(lookup):
                    async for missing in self._batches("missing"):
                        await asyncio.to_thread(self._store.note_gone, missing)
                    return
                self._ends.append(LEAVES_OUT)
            if self._revisit is not None:  # what is new matters more than what may be gone
                await self._read_pages("unread")
            async for missing in self._batches("missing"):
                for stored in missing:
                    await self._look_for(stored, lookup, has_left=listing.is_complete)
        except FetchError as error:
            if listing.is_complete and len(self._ends) == doubts:
                detail = f"records that it lacks were not looked for: {error.detail}"
                self._ends += [partial(error.reason, detail)] * bool(self._store.count("missing"))
            raise

    async def _are_delisted(self, lookup: TitleLookup) -> bool:
        """Whether a few missing records are not found by their titles either.

        One that is found shows a limit that new records have pushed it past.
        """
        missing = await asyncio.to_thread(self._store.select, "missing", 0)
        checks = 1 + self._client.session.requests // _REQUESTS_PER_SPOT_CHECK
        has_id = self._harvest.rule.id_of
        for stored in [each for each in missing if has_id(each.as_listed)][::-1][:checks]:
            if await lookup.shows(stored.as_listed):
                return False
        return True

    async def _look_for(self, stored: Stored, lookup: TitleLookup, *, has_left: bool) -> None:
        """Ask for a record's page, and then for its title. `has_left`: a whole list lacks it."""
        store, keys, state = self._store, self._harvest.keys, None
        assert keys is not None
        if self._revisit is not None and stored.url and stored.validators != _REFUSED:
            state = (await self._reader.read(stored.as_listed, self._validators(stored))).state
        found, is_all = ([], True) if state == "gone" else await lookup.find(stored.as_listed)
        candidates = (KeyedRecord(each, stored.key, keys.identity_of(each)) for each in found)
        # A record without an ID may have twins, which are stored in their own right.
        own = (k for k in candidates if k.identity == stored.identity or not store.has(k.identity))
        listed = await asyncio.to_thread(next, own, None)
        stays = self._target.is_whole or not has_left
        if not listed and is_all:
            await asyncio.to_thread(store.note_gone, [stored])
        elif listed or state in ("read", "unchanged"):
            await asyncio.to_thread(store.note_found, stored, listed, stays=stays)
        elif not stays:
            await asyncio.to_thread(store.let_go, stored)
            self._ends.append(MAY_BE_GONE)

    async def _read_pages(self, selection: Selection) -> None:
        async for batch in self._batches(selection):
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
            return stored.id not in self._asked_for
        # Pages that were read together come due on different days.
        period = self._revisit * (1 - stored.id % _SPREAD / (2 * _SPREAD))
        is_earlier = stored.page_read_at < self._started
        return is_earlier and stored.page_read_at + period <= datetime.now(UTC)

    async def _read(self, stored: Stored) -> Reading:
        """The page of a listed record. What it says cannot make the record gone."""
        validators = self._validators(stored) if stored.page_read_at else {}
        reading = await self._reader.read(stored.as_listed, validators)
        self._pages.count(reading)
        if reading.state == "failed":
            self._asked_for.add(stored.id)
        marked = reading.validators and {**reading.validators, "template": self._template()}
        is_unsafe = reading.reason == "unsafe_link"
        return Reading(reading.state, reading.record, _REFUSED if is_unsafe else marked)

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
            if self._ends:  # until the listing is read, a new record may turn out to be an old one
                await self._post(readings[0][0].id - 1, readings[-1][0].id)

    async def _post(self, after: int | None = 0, upto: int | None = None) -> None:
        while after is not None:
            after = await asyncio.to_thread(self._store.post, after, upto, self._held_back)
            await self._delivery.send(self._held.id, self._counts)

    async def _batches(self, selection: Selection) -> AsyncIterator[list[Stored]]:
        after = 0
        while batch := await asyncio.to_thread(self._store.select, selection, after):
            yield batch
            after = batch[-1].id

    def _verdict(self) -> Completeness:
        if self._has_failed and self._harvest.stop:
            return self._harvest.stop
        unchecked = self._harvest.doubt_of(self._store.unchecked, self._counts["records"])
        ends = [*self._ends, self._pages.shortfall(), unchecked]
        if unsent := self._counts["unsent"]:
            ends.append(partial("pipeline_failed", f"a pipeline failed on {unsent} changes"))
        return worst([each for each in ends if each])

    def _notes(self) -> Iterator[str]:
        if refusals := self._pages.refusals():
            yield refusals
        if self._end and self._end.reason == "max_requests":
            yield "The requests are spent: the next sync goes on from here"
        if self._end == RESUMED:
            yield "Only a list that is read in one run can be proven: raise -a max_requests"
