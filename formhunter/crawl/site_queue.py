"""Where a crawl's sites come from: the protocol, and the queue of a plain list of seeds.

The other two queues are discovery's (discovery/queue.py) and Redis's (queue/worker.py).
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Protocol, TypeVar

from formhunter.crawl.context import CrawlContext
from formhunter.crawl.site_list import Site, SiteList
from formhunter.crawl.visit import Visit
from formhunter.net.failures import CrawlStoppedError
from formhunter.net.session import Session

V = TypeVar("V", bound=Visit)

CrawlSite = Callable[[Site, bool], Awaitable[V]]
"""Visits a site and reports it. The flag says whether it may reach loopback only."""


class SiteQueue(Protocol[V]):
    """A supply of sites. It chooses their order, and how many are visited at once."""

    @property
    def total(self) -> int:
        """The number of sites, done or not, as far as it is known now."""

    async def run(self, crawl_site: CrawlSite[V], max_concurrent: int) -> None:
        """Call `crawl_site` for each site, until none is left or the crawl stops."""

    def new_visit(self, crawl: CrawlContext, site: Site, session: Session) -> V:
        """The kind of visit that its sites get."""

    def finish(self, visit: V) -> None:
        """Take in what a visit has found. In a job, this is committed with the site's items."""


class ListQueue:
    """The sites of the seeds, in the order given."""

    def __init__(self, sites: SiteList) -> None:
        self._sites = sites

    @property
    def total(self) -> int:
        return self._sites.size

    async def run(self, crawl_site: CrawlSite[Visit], max_concurrent: int) -> None:
        async def take_sites() -> None:
            with suppress(CrawlStoppedError):
                while site := self._sites.take():
                    await crawl_site(site, self._sites.all_loopback)

        async with asyncio.TaskGroup() as workers:
            for _ in range(min(self.total, max_concurrent)):
                workers.create_task(take_sites())

    def new_visit(self, crawl: CrawlContext, site: Site, session: Session) -> Visit:
        return Visit(crawl, site, session)

    def finish(self, visit: Visit) -> None:
        self._sites.finish(visit.site, visit.moves)
