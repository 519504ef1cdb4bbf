"""A visit that also gathers links to other sites, and spends pages by what the site shows."""

from formhunter.crawl.context import CrawlContext
from formhunter.crawl.discovery.candidates import Candidates
from formhunter.crawl.discovery.leads import Lead, PageLeads, survey
from formhunter.crawl.frontier import QueuedLink
from formhunter.crawl.link_rating import PROMISING
from formhunter.crawl.site_list import Site
from formhunter.crawl.visit import Visit
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.page.threads import run_in_thread_if_large

MAX_LEADS_A_SITE = 1000
MAX_EXTRA_PAGES = 4
MAX_PAGES_FOR_LINKS = 8

_OFF_TOPIC = 0.15
_CLEARLY_ON_TOPIC = 0.5
_ENOUGH_TEXT = 300
_PAGES_IN_DOUBT = 2
_PAGES_ON_TOPIC = 4
_HUB_LINKS = 5
_FEW_CANDIDATES = 20
_RELEVANCE_REWARD = 0.3


class DiscoveryVisit(Visit):
    """A visit that gathers leads. If `is_adaptive`, a site off the topic gets few pages."""

    def __init__(
        self,
        crawl: CrawlContext,
        site: Site,
        session: Session,
        candidates: Candidates,
        *,
        is_adaptive: bool,
    ) -> None:
        super().__init__(crawl, site, session)
        assert crawl.topic
        self.leads: dict[str, Lead] = {}
        self._topic = crawl.topic
        self._candidates = candidates
        self._is_adaptive = is_adaptive
        self._budget = _PageBudget()
        self._pages_taken = 0
        self._extra_pages = 0
        self._pages_for_links = 0

    @property
    def reward(self) -> float:
        """A site on the topic is worth something even without a source: it may link to one."""
        return 1.0 if self._has_wanted_source else _RELEVANCE_REWARD * self._budget.relevance

    def _next_link(self) -> QueuedLink | None:
        link = self._link_to_forms() or self._link_to_sites()
        self._pages_taken += bool(link)
        return link

    def _link_to_forms(self) -> QueuedLink | None:
        if not self._is_adaptive or self._pages_taken < self._budget.pages:
            return super()._next_link()
        if seed := self._frontier.pop(lambda each: each.is_seed):
            return seed
        is_stopped = self._crawl.stop_at == "form" and self._has_query_form
        if self._extra_pages >= MAX_EXTRA_PAGES or is_stopped:
            return None
        is_off_topic = self._budget.is_off_topic
        link = self._frontier.pop(
            lambda each: each.topical if is_off_topic else each.score >= PROMISING
        )
        self._extra_pages += bool(link)
        return link

    def _link_to_sites(self) -> QueuedLink | None:
        if self._pages_for_links >= MAX_PAGES_FOR_LINKS:
            return None
        self._pages_for_links += 1
        # With nowhere else to go, any site's links are better than the end of the crawl.
        is_short = self._candidates.size + len(self.leads) < _FEW_CANDIDATES
        if self._budget.is_off_topic and not is_short:
            return None
        link = self._frontier.pop(lambda each: each.rating.lists_sites)
        return link or (self._frontier.pop() if is_short else None)

    async def _emit_forms(self, page: Page, *, is_rendered: bool = False) -> None:
        found = await run_in_thread_if_large([page], survey, page, self._topic)
        known = len(self.leads)
        for site, lead in found.leads.items():
            if len(self.leads) < MAX_LEADS_A_SITE:
                self.leads.setdefault(site, lead)
        self._budget.note(found, len(self.leads) - known)
        if not self._is_passed_over():
            await super()._emit_forms(page, is_rendered=is_rendered)

    async def _try_declared(self) -> None:
        if not self._is_passed_over():
            await super()._try_declared()

    def _is_passed_over(self) -> bool:
        return self._is_adaptive and self._budget.is_off_topic and not self.site.is_given


class _PageBudget:
    """How many pages a site deserves, by how near to the topic those read so far are."""

    def __init__(self) -> None:
        self.relevance = 0.0
        self._length = 0
        self._hub_pages = 0

    def note(self, found: PageLeads, new_sites: int) -> None:
        self.relevance = max(self.relevance, found.relevance)
        self._length += found.length
        self._hub_pages += new_sites >= _HUB_LINKS and found.relevance >= _CLEARLY_ON_TOPIC

    @property
    def is_off_topic(self) -> bool:
        """A page with little on it but a search box has not shown that."""
        return self.relevance < _OFF_TOPIC and self._length >= _ENOUGH_TEXT

    @property
    def pages(self) -> int:
        """How many may be read with no link that promises a form."""
        if self.is_off_topic:
            return 1
        usual = _PAGES_ON_TOPIC if self.relevance >= _CLEARLY_ON_TOPIC else _PAGES_IN_DOUBT
        return usual + min(self._hub_pages, MAX_PAGES_FOR_LINKS)
