"""The spider that leaves its seeds, in search of new sites on the topic."""

import asyncio
from contextlib import ExitStack, suppress
from typing import Any

from formhunter.common.errors import InputError
from formhunter.crawl.discovery.candidates import Candidates
from formhunter.crawl.discovery.visit import DiscoveryVisit
from formhunter.crawl.site_list import Site
from formhunter.net.failures import CrawlStoppedError
from formhunter.net.session import Session
from formhunter.spiders.arguments import DiscoverArguments
from formhunter.spiders.forms import FormsSpider
from formhunter.topics.relevance import thesaurus_of

_SITES_AT_FIRST = 4
_VISITS_FOR_ONE_MORE = 20


class DiscoverSpider(FormsSpider):
    name = "discover"
    arguments: DiscoverArguments
    arguments_model = DiscoverArguments

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        super().prepare(arguments, resources)
        assert self.topic
        if self.sites.size > self.arguments.max_sites and not (self.job and self.job.is_resumed):
            raise InputError(
                f"the seeds name {self.sites.size} sites, which is more than"
                f" max_sites={self.arguments.max_sites}: raise it"
            )
        self.thesaurus = thesaurus_of(self.topic)
        self.candidates = Candidates(self.sites, is_focused=self.arguments.order == "best")

    @property
    def total_sites(self) -> int:
        return min(self.sites.size + self.candidates.size, self.arguments.max_sites)

    async def work(self) -> None:
        """Few sites at once at first: each is chosen by what the visits before it have shown."""
        self._resume()
        self.crawler.stats.set_value("formhunter/sites/total", self.total_sites)
        most, started = (
            self.settings.getint("FORMHUNTER_CONCURRENT_SITES"),
            self.sites.count_finished(),
        )
        running: set[asyncio.Task[bool]] = set()
        async with asyncio.TaskGroup() as visits:
            while True:
                room = min(most, _SITES_AT_FIRST + started // _VISITS_FOR_ONE_MORE) - len(running)
                may_start = room > 0 and started < self.arguments.max_sites
                if may_start and (site := self.candidates.take()):
                    running.add(visits.create_task(self._scout(site)))
                    started += 1
                    continue
                if not running:
                    return
                done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                if not all(task.result() for task in done):
                    return

    def visit_for(self, site: Site, session: Session) -> DiscoveryVisit:
        return DiscoveryVisit(self, site, session)

    async def _scout(self, site: Site) -> bool:
        """False if the crawl has been stopped."""
        with suppress(CrawlStoppedError):
            visit = await self._visit(site)
            assert isinstance(visit, DiscoveryVisit)
            if visit.report.reason != "moved":
                self.candidates.credit(site.name, visit.reward)
            self.candidates.offer(site.name, visit.session.reach, visit.leads)
            self.crawler.stats.set_value("formhunter/sites/waiting", self.candidates.size)
            self._report(visit.report)
            return True
        return False
