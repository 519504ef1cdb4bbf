"""A spider's sites, when they come from a queue."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

from formhunter.crawling.practice import practice_site_at
from formhunter.crawling.report import SiteReport
from formhunter.crawling.seeding import NOTICE
from formhunter.crawling.site_list import Site, SiteList
from formhunter.crawling.visit import Visit
from formhunter.net.session import ensure_running
from formhunter.queue.connection import QueueError
from formhunter.queue.messages import Message
from formhunter.queue.store import SiteQueue
from formhunter.queue.worker import Worker

if TYPE_CHECKING:
    from formhunter.spiders.forms import FormsSpider

logger = logging.getLogger(__name__)


class QueuedSites(SiteList):
    def __init__(self, spider: "FormsSpider", url: str, resources: ExitStack) -> None:
        super().__init__()
        resources.callback(self.close)
        self._spider = spider
        self._queue = resources.enter_context(SiteQueue(url))
        self._worker = Worker(self._queue)
        resources.callback(self._worker.leave)
        self._moves: dict[Site, list[str]] = {}

    def add_moved(self, site: Site, url: str) -> None:
        self._moves.setdefault(site, []).append(url)

    async def work(
        self, visit: Callable[[Site, bool], Awaitable[Visit]], tell: Callable[[SiteReport], None]
    ) -> None:
        """`visit` is given a site, and whether it may reach loopback only."""
        spider = self._spider
        check = partial(ensure_running, spider.crawler)

        async def crawl(message: Message) -> tuple[SiteReport, list[Message]]:
            site = message.site
            try:
                with practice_site_at(site.seeds[0].url):
                    report = (await visit(site, message.loopback_only)).report
            finally:
                moves = self._moves.pop(site, [])
            check()  # a crawl that is stopping may have dropped a form, or failed to store it
            done = spider.crawler.stats.get_value("formhunter/sites/done", 0)
            self.size = done + max(self._worker.unfinished, 1)
            tell(report)
            return report, message.moved_to(moves)

        logger.info("Taking sites from %s as %s", self._queue.name, self._worker.name, extra=NOTICE)
        try:
            await self._worker.run(
                crawl, check, spider.settings.getint("FORMHUNTER_CONCURRENT_SITES")
            )
        except QueueError as error:
            spider.abort("queue_failed", str(error))
        else:
            done = spider.crawler.stats.get_value("formhunter/sites/done", 0)
            spider.crawler.stats.set_value("formhunter/sites/total", done)
