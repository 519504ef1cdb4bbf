"""A visit that also gathers links to other sites, and spends by what the site shows."""

from typing import TYPE_CHECKING

from formhunter.crawling.site_list import Site
from formhunter.crawling.visit import Visit
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.policy.allowance import MAX_PAGES_FOR_LINKS, Allowance
from formhunter.policy.frontier import Stop
from formhunter.policy.leads import Lead, survey
from formhunter.policy.promise import PROMISING

if TYPE_CHECKING:
    from formhunter.spiders.discover import DiscoverSpider

MAX_LEADS_A_SITE = 1000
MAX_EXTRA_PAGES = 4

_FEW_CANDIDATES = 20
_RELEVANCE_REWARD = 0.3


class ScoutingVisit(Visit):
    def __init__(self, spider: "DiscoverSpider", site: Site, session: Session) -> None:
        super().__init__(spider, site, session)
        self.leads: dict[str, Lead] = {}
        self._discovery = spider
        self._is_thrifty = spider.arguments.budget == "adaptive"
        self._allowance = Allowance()
        self._pages_taken = 0
        self._extra_pages = 0
        self._pages_for_links = 0

    @property
    def reward(self) -> float:
        """A site on the topic is worth something even without a source: it may link to one."""
        return 1.0 if self._has_wanted_source else _RELEVANCE_REWARD * self._allowance.relevance

    def _next_stop(self) -> Stop | None:
        stop = self._stop_for_forms() or self._stop_for_links()
        self._pages_taken += bool(stop)
        return stop

    def _stop_for_forms(self) -> Stop | None:
        if not self._is_thrifty or self._pages_taken < self._allowance.pages:
            return super()._next_stop()
        if seed := self.frontier.pop(lambda link: link.is_seed):
            return seed
        is_stopped = self._discovery.arguments.stop == "form" and self._has_query_form
        if self._extra_pages >= MAX_EXTRA_PAGES or is_stopped:
            return None
        is_off_topic = self._allowance.is_off_topic
        stop = self.frontier.pop(
            lambda link: link.topical if is_off_topic else link.score >= PROMISING
        )
        self._extra_pages += bool(stop)
        return stop

    def _stop_for_links(self) -> Stop | None:
        if self._pages_for_links >= MAX_PAGES_FOR_LINKS:
            return None
        self._pages_for_links += 1
        # With nowhere else to go, any site's links are better than the end of the crawl.
        is_short = self._discovery.candidates.size + len(self.leads) < _FEW_CANDIDATES
        if self._allowance.is_off_topic and not is_short:
            return None
        stop = self.frontier.pop(lambda link: link.rating.lists_sites)
        return stop or (self.frontier.pop() if is_short else None)

    async def _emit_forms(self, page: Page, *, is_rendered: bool = False) -> None:
        outlook = survey(page, self._discovery.thesaurus)
        known = len(self.leads)
        for site, lead in outlook.leads.items():
            if len(self.leads) < MAX_LEADS_A_SITE:
                self.leads.setdefault(site, lead)
        self._allowance.note(outlook, len(self.leads) - known)
        if not self._is_passed_over():
            await super()._emit_forms(page, is_rendered=is_rendered)

    async def _try_declared(self) -> None:
        if not self._is_passed_over():
            await super()._try_declared()

    def _is_passed_over(self) -> bool:
        return self._is_thrifty and self._allowance.is_off_topic and not self.site.is_given
