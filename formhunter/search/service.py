"""What a long-lived process keeps open in order to search."""

import asyncio
from contextlib import ExitStack

from formhunter.catalog import Catalog
from formhunter.catalog.opening import open_catalog
from formhunter.search.run import Searcher
from formhunter.sources.pool import ClientPool


class SearchService(ExitStack):
    """A pool of source clients, and the catalogue with its searcher. It closes them all."""

    def __init__(self, pool: ClientPool) -> None:
        super().__init__()
        self.pool = self.enter_context(pool)
        self.settings = pool.crawler.settings.copy()
        """The crawler's settings, which name the same file once it has been opened."""
        self.settings.frozen = False
        self._opening = asyncio.Lock()
        self._opened: tuple[Catalog, Searcher] | None = None
        self.callback(self._close_catalog)

    async def open(self) -> tuple[Catalog, Searcher]:
        """The catalogue that is there now: a crawl may create it later, or make it anew."""
        async with self._opening:
            if self._opened and self._opened[0].database.is_replaced:
                self._close_catalog()
            if self._opened is None:
                catalog = await asyncio.to_thread(open_catalog, self.settings)
                if path := catalog.database.path:  # the current folder may change
                    self.settings.set("FORMHUNTER_CATALOG", str(path), "cmdline")
                self._opened = catalog, Searcher(self.pool, catalog)
            return self._opened

    def _close_catalog(self) -> None:
        if self._opened:
            self._opened[0].close()
            self._opened = None
