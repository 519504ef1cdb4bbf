"""Noticing that a crawl is stopping, and ending what waits for it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

from formhunter.net.failures import CrawlStoppedError
from formhunter.net.internals import is_closing

_WATCH_INTERVAL = 0.1


def ensure_running(crawler: Crawler) -> None:
    """Raise CrawlStoppedError if the crawl is closing or has failed."""
    if _is_stopping(crawler):
        raise CrawlStoppedError


def _is_stopping(crawler: Crawler) -> bool:
    return is_closing(crawler.engine) or bool(getattr(crawler.spider, "failure", None))


class Waits:
    """Blocks of code that can be ended together, each with CrawlStoppedError."""

    def __init__(self) -> None:
        self._scopes: set[asyncio.Timeout] = set()
        self._watch: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def block(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(None) as scope:
                self._scopes.add(scope)
                try:
                    yield
                finally:
                    self._scopes.discard(scope)
        except TimeoutError:
            if scope.expired():
                raise CrawlStoppedError from None
            raise

    def end(self) -> None:
        while self._scopes:
            self._scopes.pop().reschedule(0)

    def end_with(self, crawler: Crawler) -> None:
        """Watch the crawl while there are blocks. Scrapy has no signal for the start of a stop."""

        def look() -> None:
            self._watch = None
            if _is_stopping(crawler):
                self.end()
            elif self._scopes:
                self.end_with(crawler)

        self._watch = self._watch or asyncio.get_running_loop().call_later(_WATCH_INTERVAL, look)


_WAITS: WeakKeyDictionary[Crawler, Waits] = WeakKeyDictionary()


@asynccontextmanager
async def until_stopped(crawler: Crawler) -> AsyncIterator[None]:
    """A block that a stop ends. Whatever fails in it during a stop raises CrawlStoppedError."""
    ensure_running(crawler)
    waits = _WAITS.get(crawler) or _WAITS.setdefault(crawler, Waits())
    waits.end_with(crawler)
    try:
        async with waits.block():
            yield
    except Exception:
        ensure_running(crawler)
        raise
