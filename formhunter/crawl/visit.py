"""The site policy: which pages of a site are read, and when to stop."""

import logging
from contextlib import suppress
from typing import TYPE_CHECKING

from formhunter.common.errors import LimitError
from formhunter.common.redaction import public_action, public_url
from formhunter.common.urls import origin_of, site_of
from formhunter.crawl.declared import PAGES_FIRST, DeclaredSearches
from formhunter.crawl.form_context import FormContext
from formhunter.crawl.frontier import Frontier, QueuedLink
from formhunter.crawl.link_rating import PROMISING
from formhunter.crawl.rendering import Rendering
from formhunter.crawl.seen_forms import SeenForms
from formhunter.crawl.site_list import Site, SiteReport
from formhunter.crawl.surface import SurfaceIndex
from formhunter.forms import form_id, target_of
from formhunter.items import FormItem
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.results.model import Answer

if TYPE_CHECKING:
    from formhunter.spiders.forms import FormsSpider


logger = logging.getLogger(__name__)

MAX_PAGES_AFTER_SOURCE = 4
MAX_FAILURES_IN_A_ROW = 5

_ENDS_VISIT = frozenset({"blocked", "rate_limited", "crawl_delay", "site_timeout"})
_HTTPS_IS_ABSENT = frozenset({"connection_refused", "tls_failed", "timeout", "connection_lost"})
_SITE_IS_DOWN = frozenset({"connection_refused", "timeout", "connection_lost", "network_error"})


class Visit:
    def __init__(self, spider: "FormsSpider", site: Site, session: Session) -> None:
        self.site = site
        self.session = session
        self.report = SiteReport(site.name)
        self.frontier = Frontier(
            site.name, spider.topic, spider.arguments.depth, spider.arguments.limit
        )
        self.surface = SurfaceIndex(session, self.frontier)
        self.home: Page | None = None
        self.probed_forms = 0
        self.known_words: list[str] = []
        """Queries that have found records on this site before."""
        self._spider = spider
        self._bare_seeds = {seed.url for seed in site.seeds if not seed.scheme_given}
        self.forms = SeenForms(site.name, session.classifier)
        self.declared = DeclaredSearches(site.name, session)
        self.rendering = Rendering(spider, self)
        self._has_query_form = False
        self._has_wanted_source = False
        self._pages_after_source = 0
        self._failures_in_a_row = 0
        self.frontier.add_seeds(seed.url for seed in site.seeds[: spider.arguments.limit])

    async def run(self) -> None:
        await self._read_pages()
        await self._emit_deferred(is_last=True)
        async for page in self.rendering.pages_to_render():
            with suppress(LimitError):
                await self._emit_forms(page, is_rendered=True)

    async def _read_pages(self) -> None:
        first_failure = None
        for _ in range(self._spider.arguments.limit):
            if await self.is_done() or (stop := self._next_stop()) is None:
                break
            try:
                await self._read(stop)
            except FetchError as error:
                first_failure = first_failure or error
                if self._note_failure(stop, error):
                    self._give_up(error)
                    return
            if refusal := self._refusal():
                self._give_up(refusal)
                return
        await self._try_declared()
        if first_failure and not self.report.pages:
            self._give_up(first_failure)

    async def is_done(self) -> bool:
        """Asked before each page, for a visit that looks for something in particular."""
        return False

    def _next_stop(self) -> QueuedLink | None:
        rule = self._spider.arguments.stop
        if rule == "form" and self._has_query_form:
            return None
        if rule != "source" or not self.report.verdicts["deep_web"]:
            return self.frontier.pop()
        if self._pages_after_source >= MAX_PAGES_AFTER_SOURCE:
            return None
        stop = self.frontier.pop(
            lambda link: link.score >= PROMISING or (link.topical and not self._has_wanted_source)
        )
        self._pages_after_source += bool(stop and not stop.is_seed)
        return stop

    async def _read(self, stop: QueuedLink) -> None:
        if stop.is_seed:
            answer = await self._open_seed(stop.url)
        else:
            answer = await self.session.get(stop.url, referer=stop.referer, stay_on=self.site.name)
        self._failures_in_a_row = 0
        page = answer.page
        if stop.is_seed and answer.status in (404, 410):
            self.frontier.add_seeds([f"{origin_of(stop.url)}/"])  # a stale link to a live site
        if answer.status >= 300:
            raise FetchError(f"http_{answer.status}", f"it answers HTTP {answer.status}")
        if (landing := site_of(page.url)) != self.site.name:
            self._spider.sites.add_moved(self.site, page.url)
            raise FetchError("moved", f"it redirects to {landing}")
        try:
            self.frontier.add_links(page, stop.depth)
            await self._emit_forms(page)
            if drawn := await self.rendering.render_if_empty(page):
                self.frontier.add_links(drawn, stop.depth)
                await self._emit_forms(drawn, is_rendered=True)
        except LimitError as error:
            raise FetchError("past_limit", str(error)) from error
        self.report.pages += 1
        await self._emit_deferred(is_last=False)
        if not self.report.verdicts["deep_web"]:
            self.declared.note_page(page)
        page.drop_tree()  # the visit may keep the page to its end
        if self.report.pages >= PAGES_FIRST:
            await self._try_declared()

    async def _try_declared(self) -> None:
        """Framed and declared searches cost requests, so they wait until no form gave a source."""
        while not self._has_enough() and (page := await self.declared.next_framed_page()):
            with suppress(LimitError):
                await self._emit_forms(page)
        while not self._has_enough() and (found := await self.declared.next_form()):
            form, page = found
            identifier = form_id(self.site.name, form, [("template", form.template)])
            if identifier not in self.forms.ids:
                await self._emit(identifier, FormContext(identifier, form, page, self, 0))

    def _has_enough(self) -> bool:
        has_form = self._spider.arguments.stop == "form" and self._has_query_form
        return has_form or bool(self.report.verdicts["deep_web"])

    async def _open_seed(self, url: str) -> Answer:
        try:
            return await self.session.get(url)
        except FetchError as error:
            guessed_https = url in self._bare_seeds and url.startswith("https:")
            if not guessed_https or error.reason not in _HTTPS_IS_ABSENT:
                raise
        return await self.session.get(url.replace("https:", "http:", 1))

    async def _emit_forms(self, page: Page, *, is_rendered: bool = False) -> None:
        requests_before = self.session.requests
        max_forms = self._spider.settings.getint("FORMHUNTER_MAX_FORMS")
        self.home = self.home or page
        for identifier, page_id, form in self.forms.new_on(page):
            if len(self.forms.ids) > max_forms:
                raise LimitError(f"the site has more than {max_forms} distinct forms")
            context = FormContext(page_id, form, page, self, requests_before, is_rendered)
            if not (self.declared.repeats(form) or self.rendering.defer_form(identifier, context)):
                await self._emit(identifier, context)

    async def _emit_deferred(self, *, is_last: bool) -> None:
        for identifier, context in self.rendering.deferred_forms(is_last=is_last):
            await self._emit(identifier, context)

    async def _emit(self, identifier: str, context: FormContext) -> None:
        form, page_url = context.form, public_url(context.page.url)
        method, action = target_of(form, form.default_button)
        item = FormItem(identifier, self.site.name, page_url, public_action(action), method)
        await self._spider.emit_form(item, context)
        self.report.verdicts[item.verdict] += 1
        self._has_wanted_source |= item.on_topic
        if context.used_browser or item.reason == "needs_browser":
            self.forms.note_scripted(form)
        if item.verdict == "deep_web":
            self.rendering.note_source(context)
        if context.decision and context.decision.searchable:
            self._has_query_form = True
            self.declared.note_search(
                form, is_verified=item.verdict not in ("broken", "unverified")
            )

    def _note_failure(self, stop: QueuedLink, error: FetchError) -> bool:
        """Count the failure, and say whether it ends the visit."""
        self.report.problems[error.reason] += 1
        if stop.is_seed:
            self.report.seed_problem = f"{error.detail} ({error.reason})"
        level = logging.INFO if stop.is_seed or error.reason == "past_limit" else logging.DEBUG
        logger.log(level, "Could not read %s: %s (%s)", public_url(stop.url), error, error.reason)
        self._failures_in_a_row += error.reason in _SITE_IS_DOWN
        return error.reason in _ENDS_VISIT or self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW

    def _refusal(self) -> FetchError | None:
        """A probe may have met the wall."""
        refusals = self.session.refusals.items()
        return next((e for url, e in refusals if site_of(url) == self.site.name), None)

    def _give_up(self, error: FetchError) -> None:
        self.report.reason, self.report.detail = error.reason, error.detail
