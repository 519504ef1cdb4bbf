"""Knowing a record again that has no ID, or whose ID has changed with a redesign."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from formhunter.common.text import text_key
from formhunter.harvest.keys import Keys
from formhunter.net.failures import FetchError
from formhunter.sync.lookup import TitleLookup
from formhunter.sync.store import SyncStore
from formhunter.sync.stored import Stored

_MOST_COMPARED = 200


class Pairing:
    """Unites the new records of a round with the stored ones that they are."""

    def __init__(
        self, store: SyncStore, keys: Keys, lookup: TitleLookup, *, has_list: bool
    ) -> None:
        """Unless it `has_list` to its end, the old record may yet come."""
        self.waiting: set[int] = set()
        """The new records of which that cannot be told in this run."""
        self._store, self._keys, self._lookup, self._has_list = store, keys, lookup, has_list

    async def run(self) -> None:
        if await asyncio.to_thread(self._store.count, "missing"):
            await self._pair_missing()
        if not (self._keys.rule.slots or self._keys.rule.field):
            await self._pair_strangers()

    async def _pair_missing(self) -> None:
        store = self._store
        new, seen = await asyncio.to_thread(lambda: (store.count("new"), store.count("seen")))
        async for missing in store.batches("missing"):
            namesakes = await asyncio.to_thread(store.new_namesakes, missing)
            await self._unite(pairs_of(missing, namesakes, self._keys, are_ids_new=2 * new > seen))

    async def _pair_strangers(self) -> None:
        """A record may have changed while it was gone, or was only another sync's."""
        store = self._store
        async for batch in store.batches("new"):
            if not (olds := await asyncio.to_thread(store.strangers_like, batch)):
                continue
            namesakes = await asyncio.to_thread(store.new_namesakes, olds)
            pairs = []
            for old, new in pairs_of(olds, namesakes, self._keys, are_ids_new=False):
                try:
                    if old.gone_at or not self._has_list or await self._is_delisted(old):
                        pairs.append((old, new))
                except FetchError:
                    self.waiting.add(new.id)
            await self._unite(pairs)

    async def _is_delisted(self, old: Stored) -> bool:
        found, is_all = await self._lookup.find(old.as_listed)
        return is_all and old.identity not in self._keys.identities_of(found)

    async def _unite(self, pairs: Sequence[tuple[Stored, Stored]]) -> None:
        if not self._has_list:
            self.waiting.update(new.id for _, new in pairs)
        elif pairs:
            await asyncio.to_thread(self._store.unite, pairs)


def pairs_of(
    missing: Sequence[Stored], new: Sequence[Stored], keys: Keys, *, are_ids_new: bool
) -> list[tuple[Stored, Stored]]:
    """Each missing record with the new one that it has become, the most alike first.

    The two have one title, and agree in the values that a record keeps for life. Records with
    different IDs are different, unless most of the source's IDs are new.
    """
    namesakes = defaultdict(list)
    for each in new:
        namesakes[text_key(each.as_listed.title)].append(each)
    rated = []
    for old in missing:
        before = old.as_listed
        lasting = keys.lasting_values(before)
        for other in namesakes[text_key(before.title)][:_MOST_COMPARED]:
            after = other.as_listed
            ids = keys.rule.id_of(before), keys.rule.id_of(after)
            if all(ids) and ids[0] != ids[1] and not are_ids_new:
                continue
            if all(lasting.get(k, v) == v for k, v in keys.lasting_values(after).items()):
                shared = len(before.fields.items() & after.fields.items())
                rated.append(((before.url == after.url, shared), old, other))
    pairs, taken = [], set[int]()
    for _, old, other in sorted(rated, key=lambda each: each[0], reverse=True):
        if taken.isdisjoint((old.id, other.id)):
            taken |= {old.id, other.id}
            pairs.append((old, other))
    return pairs
