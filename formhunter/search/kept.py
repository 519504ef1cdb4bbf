"""Searches that are kept for a while, so that a reader can ask for more."""

import asyncio
import secrets
from collections.abc import Hashable

from formhunter.net.open_files import sources_at_once
from formhunter.search.rounds import Search

MOST_RECORDS = 30_000
"""Of all kept searches together. One that has read so many by itself is not to go on."""
_MOST_SEARCHES = 12
_LIFETIME = 1800


class KeptSearches:
    """The searches that were used last, each under a token. Those that are dropped are closed."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Search, Hashable, asyncio.TimerHandle]] = {}
        self._most_open = sources_at_once() // 10

    def keep(self, search: Search, asked: Hashable, token: str | None = None) -> str:
        """Keep a search, or keep it longer. `asked` stands for its question and its sources."""
        token = token or secrets.token_urlsafe(9)
        if earlier := self._kept.pop(token, None):
            earlier[2].cancel()
        for old in [name for name, (each, *_) in self._kept.items() if not each.is_running]:
            if self._is_full(search):
                self.drop(old)
        expiry = asyncio.get_running_loop().call_later(_LIFETIME, self.drop, token)
        self._kept[token] = search, asked, expiry
        return token

    def get(self, token: str | None, asked: Hashable) -> Search | None:
        found = self._kept.get(token or "")
        return found[0] if found and found[1] == asked else None

    def drop(self, token: str) -> None:
        if found := self._kept.pop(token, None):
            found[0].close()
            found[2].cancel()

    def close(self) -> None:
        for token in list(self._kept):
            self.drop(token)

    def _is_full(self, newest: Search) -> bool:
        searches = [newest, *(search for search, *_ in self._kept.values())]
        return (
            len(searches) > _MOST_SEARCHES
            or sum(each.records_read for each in searches) > MOST_RECORDS
            or sum(each.open_sources for each in searches) > self._most_open
        )
