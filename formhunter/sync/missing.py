"""Finding out what has become of the stored records that a listing lacks."""

import asyncio
from itertools import repeat

from formhunter.harvest.database import DatabaseHarvest
from formhunter.harvest.keys import KeyedRecord
from formhunter.net.failures import FetchError
from formhunter.sources.completeness import LEAVES_OUT, Completeness, partial
from formhunter.sync.lookup import TitleLookup
from formhunter.sync.pages import PageVisits
from formhunter.sync.store import SyncStore
from formhunter.sync.stored import Stored

_REQUESTS_PER_SPOT_CHECK = 25

MAY_BE_GONE = Completeness(
    "unknown", "may_be_gone", "records have left the search, and may have left the source"
)


class MissingRecords:
    """The records that a round has not seen. Make it once the listing has been read."""

    def __init__(
        self, harvest: DatabaseHarvest, store: SyncStore, pages: PageVisits, lookup: TitleLookup
    ) -> None:
        assert harvest.keys is not None
        self.doubt: Completeness | None = None
        """Why the sync is not complete, although its listing may be."""
        self._harvest, self._keys, self._store, self._pages = harvest, harvest.keys, store, pages
        self._lookup = lookup

    async def judge(self, listing: Completeness) -> None:
        """Note which of them are gone, and which still there. Raises FetchError."""
        store = self._store
        try:
            if listing.is_complete and self._harvest.target.is_whole:
                if await self._are_delisted():
                    async for missing in store.batches("missing"):
                        await asyncio.to_thread(store.note_gone, missing)
                    return
                self.doubt = LEAVES_OUT
            await self._pages.visit("unread")  # what is new matters more than what may be gone
            async for missing in store.batches("missing"):
                for stored in missing:
                    await self._look_for(stored, has_left=listing.is_complete)
        except FetchError as error:
            if listing.is_complete and self.doubt != LEAVES_OUT and store.count("missing"):
                detail = f"records that it lacks were not looked for: {error.detail}"
                self.doubt = partial(error.reason, detail)
            raise

    async def _are_delisted(self) -> bool:
        """Whether a few missing records are not found by their titles either.

        One that is found shows a limit that new records have pushed it past.
        """
        missing = await asyncio.to_thread(self._store.select, "missing", 0)
        checks = 1 + self._harvest.client.session.requests // _REQUESTS_PER_SPOT_CHECK
        has_id = self._harvest.rule.id_of
        for stored in [each for each in missing if has_id(each.as_listed)][::-1][:checks]:
            if await self._lookup.shows(stored.as_listed):
                return False
        return True

    async def _look_for(self, stored: Stored, *, has_left: bool) -> None:
        """Ask for a record's page, and then for its title. `has_left`: a whole list lacks it."""
        store, keys, page = self._store, self._keys, await self._pages.reading_of(stored)
        state = page and page.state
        found, is_all = ([], True) if state == "gone" else await self._lookup.find(stored.as_listed)
        candidates = map(KeyedRecord, found, repeat(stored.key), keys.identities_of(found))
        # A record without an ID may have twins, which are stored in their own right.
        own = (k for k in candidates if k.identity == stored.identity or not store.has(k.identity))
        listed = await asyncio.to_thread(next, own, None)
        stays = self._harvest.target.is_whole or not has_left
        may_be_retitled = page is not None and page.reason == "other_record"
        if not listed and is_all and not may_be_retitled:
            await asyncio.to_thread(store.note_gone, [stored])
        elif listed or state in ("read", "unchanged"):
            await asyncio.to_thread(store.note_found, stored, listed, stays=stays)
        elif not stays:
            await asyncio.to_thread(store.let_go, stored)
            self.doubt = MAY_BE_GONE
