"""Lets a command send requests, under the same guards as a crawl."""

import gc
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import Any, ClassVar, TypeVar

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from formhunter.spiders.base import GuardedSpider

T = TypeVar("T")


class ErrandSpider(GuardedSpider):
    """Runs one coroutine and writes no feed. Its class has no name, so `list` leaves it out."""

    custom_settings: ClassVar[dict[Any, Any]] = {"FEEDS": {}}  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__("errand")

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        self._errand: Callable[[Crawler], Awaitable[None]] = arguments["errand"]

    async def work(self) -> None:
        await self._errand(self.crawler)


def run_errand(settings: Settings, errand: Callable[[Crawler], Awaitable[T]]) -> T:
    """Start an engine, run `errand` on it and stop. Twisted allows this once a process."""
    outcome: list[T] = []
    errors: list[Exception] = []

    async def run(crawler: Crawler) -> None:
        gc.freeze()  # or each full collection walks every module, and stalls a search
        try:
            outcome.append(await errand(crawler))
        except Exception as error:
            errors.append(error)

    settings.set("LOG_LEVEL", "ERROR", priority="spider")
    process = AsyncCrawlerProcess(settings)
    process.crawl(ErrandSpider, errand=run)
    process.start()
    if not outcome:
        raise errors[0] if errors else KeyboardInterrupt
    return outcome[0]
