"""One run of one sync: the listing, the record pages, what is missing, and the feed."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import timedelta

from formhunter.catalog import Catalog
from formhunter.crawl.jobs.store import Job
from formhunter.harvest.database import INTERRUPTED, DatabaseHarvest
from formhunter.harvest.details import PageCounts
from formhunter.harvest.keys import KeyedRecord
from formhunter.harvest.report import Report
from formhunter.harvest.targets import Target
from formhunter.net.failures import FetchError
from formhunter.sources.client import SourceClient
from formhunter.sources.completeness import RESUMED, Completeness, partial, worst
from formhunter.sync import bookmark, claims
from formhunter.sync.delivery import Delivery
from formhunter.sync.lookup import TitleLookup
from formhunter.sync.missing import MissingRecords
from formhunter.sync.pages import PageVisits
from formhunter.sync.pairing import Pairing
from formhunter.sync.posting import Poster
from formhunter.sync.store import SyncStore
from formhunter.sync.stored import BATCH

_FULL_CHECKS_EVERY = 10
"""In rounds. In the others, a listing that was once proven gets the fewest checks."""
_HELD_BACK = partial("held_back", "records that may be new or changed wait for the next sync")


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
        self._counts = Counter(dict.fromkeys(("records", "new", "changed", "gone"), 0))
        self._pages = PageCounts()
        self._end: Completeness | None = None
        self._has_failed = False

    async def run(self) -> None:
        try:
            await self._delivery.send(self._held.id, self._counts)
            with closing(Job(None)) as job:
                self._begin(job)
                listing = await self._sync(job)
            self._end = self._verdict(listing)
        finally:
            end, lets_go = self._end or INTERRUPTED, self._delivery.is_prompt
            self._counts["stored"] = claims.finish(self._catalog, self._held, end, lets_go=lets_go)

    def report(self) -> Report:
        counts = {**self._counts, "requests": self._client.session.requests}
        counts |= {"pages": self._pages.read} if self._revisit is not None else {}
        return Report(self._end or INTERRUPTED, self._has_failed, counts, notes=[*self._notes()])

    def _begin(self, job: Job) -> None:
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

    async def _sync(self, job: Job) -> Completeness:
        """Returns whether the stored records are the listed ones, and those are all."""
        harvest, store, session = self._harvest, self._store, self._client.session
        pages = PageVisits(harvest, store, self._revisit, self._pages)
        poster = Poster(store, harvest, self._delivery, self._counts)
        due = await asyncio.to_thread(store.count, "due")
        if due and store.details:
            # Or a listing that takes nearly all the requests would keep them waiting for ever.
            session.max_requests = self._budget // 2
            with suppress(FetchError):
                await pages.visit("unread")
        listing = await self._list(job)
        session.max_requests = self._budget
        assert harvest.keys is not None
        lookup = TitleLookup(self._client, harvest.keys)
        pairing = Pairing(store, harvest.keys, lookup, has_list=harvest.stop is None)
        await pairing.run()
        poster.held_back = pairing.waiting
        missing = MissingRecords(harvest, store, pages, lookup)
        listing_cost = session.requests
        pages.post = poster.post  # until now, a new record might have been an old one
        try:
            if harvest.stop is None:
                await missing.judge(listing)
            if not self._has_failed:
                await pages.visit("unread")
        except FetchError as error:
            self._pages.stop = partial(error.reason, error.detail)
            is_starved = session.is_spent and 2 * listing_cost > self._budget and not harvest.stop
            if is_starved and store.count("missing"):
                # The next run goes on with the missing records, which would never get their turn.
                await self._keep_bookmark(job)
        await poster.post()
        if store.details:
            self._pages.due = await asyncio.to_thread(store.count, "due")
        if not (harvest.stop or self._pages.stop):
            with suppress(FetchError):  # these can wait
                await pages.visit("read")
        held_back = _HELD_BACK if pairing.waiting else listing
        ends = [listing, missing.doubt or listing, held_back]
        if store.details and (refused := await asyncio.to_thread(store.count, "refused")):
            detail = f"{refused} of its records have only what is listed, for want of their pages"
            ends.append(Completeness("unknown", "pages_refused", detail))
        return worst(ends)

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
            await self._keep_bookmark(job if stop else None)
        self._has_failed = bool(stop and stop.reason != "max_requests" and not harvest.fresh)
        return RESUMED if self._spent and not (stop or end.is_partial) else end

    async def _keep_bookmark(self, job: Job | None) -> None:
        packed = bookmark.pack(job, self._client.recipe) if job else None
        await asyncio.to_thread(claims.keep_bookmark, self._catalog, self._held, packed)

    def _verdict(self, listing: Completeness) -> Completeness:
        if self._has_failed and self._harvest.stop:
            return self._harvest.stop
        unchecked = self._harvest.doubt_of(self._store.unchecked, self._counts["records"])
        ends = [listing, self._pages.shortfall(), unchecked]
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
