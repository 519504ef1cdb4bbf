import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import ExitStack, suppress
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings

from formhunter.addon import Addon
from formhunter.feeds import check_feeds, name_default_feed
from formhunter.net.failures import CrawlStoppedError
from formhunter.net.session import ensure_running
from formhunter.options import check_settings

logger = logging.getLogger(__name__)


class GuardedSpider(Spider):
    """A spider that sends its requests through sessions, and so cannot run without the guards."""

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 0)
        # A runner lays its own settings over those of a crawler that it is handed.
        settings.set("ADDONS", settings.getdict("ADDONS"), priority="spider")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args)
        check_settings(crawler.settings)
        check_feeds(crawler.settings)
        with ExitStack() as resources:
            spider.prepare(kwargs, resources)
            name_default_feed(crawler.settings, spider.name)
            spider._resources = resources.pop_all()
        crawler.signals.connect(spider._release, signals.engine_stopped)
        return spider

    _resources: ExitStack
    failure: str | None = None
    """Why the crawl was aborted."""

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        """Check the arguments and open what the crawl needs. Raises InputError."""
        raise NotImplementedError

    async def work(self) -> None:
        """The whole crawl. It hands its items to `emit`."""
        raise NotImplementedError

    async def start(self) -> AsyncIterator[Any]:
        with suppress(CrawlStoppedError):
            await self.work()
        return
        yield  # Scrapy wants a generator

    async def emit(self, item: object) -> None:
        """Pass an item through the pipelines to the feed, and wait until it is there."""
        ensure_running(self.crawler)
        scraper = self.crawler.engine.scraper
        try:
            await scraper.start_itemproc_async(item, response=None)
        finally:
            # A closing scraper waits for its items, but looks again only when a response ends.
            scraper._check_if_closing()

    def abort(self, reason: str, message: str) -> None:
        """Stop the crawl as failed. What has reached the feed stays there."""
        if self.failure is None:
            self.failure = reason
            logger.error("%s", message)
            closing = self.crawler.engine.close_spider_async(reason=reason)
            self._closing = asyncio.ensure_future(closing)

    def _release(self) -> None:
        self._resources.close()
