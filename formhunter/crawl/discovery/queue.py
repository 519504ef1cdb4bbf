"""Discovery's site queue: the seeds, and then the likeliest of the sites that they lead to."""

import asyncio

from scrapy.crawler import Crawler

from formhunter.crawl.context import CrawlContext
from formhunter.crawl.discovery.candidates import Candidates
from formhunter.crawl.discovery.visit import DiscoveryVisit
from formhunter.crawl.site_list import Site, SiteList
from formhunter.crawl.site_queue import CrawlSite
from formhunter.net.failures import CrawlStoppedError
from formhunter.net.session import Session

SITES_AT_FIRST = 4
_VISITS_FOR_ONE_MORE = 20


class DiscoveryQueue:
    """A `SiteQueue` that grows by the leads of each visit, up to `max_sites`."""

    def __init__(
        self,
        crawler: Crawler,
        sites: SiteList,
        max_sites: int,
        *,
        is_focused: bool,
        is_adaptive: bool,
    ) -> None:
        self._crawler = crawler
        self._sites = sites
        self._candidates = Candidates(sites, is_focused=is_focused)
        self._max_sites = max_sites
        self._is_adaptive = is_adaptive

    @property
    def total(self) -> int:
        return min(self._sites.size + self._candidates.size, self._max_sites)

    async def run(self, crawl_site: CrawlSite[DiscoveryVisit], max_concurrent: int) -> None:
        """Start with few sites at once, since each is chosen by what earlier visits have shown."""

        async def was_crawled(site: Site) -> bool:
            try:
                await crawl_site(site, self._sites.all_loopback)
            except CrawlStoppedError:
                return False
            return True

        started = self._sites.count_finished()
        running: set[asyncio.Task[bool]] = set()
        async with asyncio.TaskGroup() as visits:
            while True:
                most = min(max_concurrent, SITES_AT_FIRST + started // _VISITS_FOR_ONE_MORE)
                may_start = len(running) < most and started < self._max_sites
                if may_start and (site := self._candidates.take()):
                    running.add(visits.create_task(was_crawled(site)))
                    started += 1
                    continue
                if not running:
                    return
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                if not all(task.result() for task in done):
                    return

    def new_visit(self, crawl: CrawlContext, site: Site, session: Session) -> DiscoveryVisit:
        return DiscoveryVisit(crawl, site, session, self._candidates, is_adaptive=self._is_adaptive)

    def finish(self, visit: DiscoveryVisit) -> None:
        self._sites.finish(visit.site, visit.moves)
        if visit.report.reason != "moved":
            self._candidates.credit(visit.site.name, visit.reward)
        self._candidates.offer(visit.site.name, visit.session.allowed_hosts, visit.leads)
        self._crawler.stats.set_value("formhunter/sites/waiting", self._candidates.size)
