"""The site policy: which pages of a site are read, and when to stop."""

import logging
from collections import Counter
from contextlib import suppress
from functools import partial

from formhunter.common.errors import LimitError
from formhunter.common.pay import span_name
from formhunter.common.redaction import public_action, public_url
from formhunter.common.urls import origin_of, site_of
from formhunter.crawl.addresses import addable_url
from formhunter.crawl.context import CrawlContext
from formhunter.crawl.declared import PAGES_FIRST, DeclaredSearches
from formhunter.crawl.form_context import FormContext, VisitState
from formhunter.crawl.frontier import Frontier, QueuedLink
from formhunter.crawl.like_boxes import LikeBoxes
from formhunter.crawl.link_rating import PROMISING
from formhunter.crawl.rendering import Rendering
from formhunter.crawl.seen_forms import SeenForms
from formhunter.crawl.site_list import Site, SiteReport
from formhunter.crawl.surface import SurfaceIndex
from formhunter.filling.controls import visible_fields
from formhunter.forms import Form, form_id, target_of
from formhunter.items import FormItem
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.page.threads import run_in_thread_if_large, skim
from formhunter.prequery.page_forms import distinct_forms
from formhunter.results.model import Answer

logger = logging.getLogger(__name__)

MAX_PAGES_AFTER_SOURCE = 4
MAX_ENTRANCES = 5
MAX_ENTRANCES_AFTER_GOOD_BOX = 2
MAX_FAILURES_IN_A_ROW = 5
MAX_ADDABLE_SEEDS = 3

_GOOD_ATTRIBUTES = 3
"""Records with so many of their topic's fields are no mere posts."""
_ENDS_VISIT = frozenset({"blocked", "rate_limited", "crawl_delay", "site_timeout"})
_HTTPS_IS_ABSENT = frozenset({"connection_refused", "tls_failed", "timeout", "connection_lost"})
_SITE_IS_DOWN = frozenset({"connection_refused", "timeout", "connection_lost", "network_error"})


class Visit:
    """One crawl of a site. It reads the likeliest pages and emits each distinct form once."""

    def __init__(self, crawl: CrawlContext, site: Site, session: Session) -> None:
        self.site = site
        self.session = session
        self.report = SiteReport(site.name)
        self.moves: list[str] = []
        """The addresses on other sites that its seeds redirect to."""
        self._crawl = crawl
        self._frontier = Frontier(site.name, crawl.topic, crawl.max_depth, crawl.max_pages)
        self._state = VisitState(
            site,
            session,
            self.report,
            SeenForms(site.name, session.classifier),
            SurfaceIndex(session, self._frontier),
            wants_browser=crawl.allows_browser,
        )
        self._declared = DeclaredSearches(site.name, session)
        self._rendering = Rendering(self._state, may_probe=crawl.may_probe)
        self._like_boxes = LikeBoxes(crawl)
        self._bare_seeds = {seed.url for seed in site.seeds if not seed.scheme_given}
        self._entrance_urls: set[str] = set()
        self._seed_answers: list[Answer] = []
        self._has_query_form = False
        self._has_wanted_source = False
        self._has_only_boxes = True
        self._pages_after_source = 0
        self._entrances_after_source = 0
        self._failures_in_a_row = 0
        self._frontier.add_seeds(seed.url for seed in site.seeds[: crawl.max_pages])

    async def run(self) -> None:
        await self._read_pages()
        await self._emit_deferred(is_last=True)
        for pages in (self._rendering.entrances_to_render, self._rendering.pages_to_render):
            async for page in pages():
                with suppress(LimitError):
                    await self._emit_forms(page, is_rendered=True)
        if self.site.is_given and self._crawl.may_probe and not self.report.verdicts["deep_web"]:
            self.report.addable = await self._addable_seed()

    async def _addable_seed(self) -> str | None:
        for answer in self._seed_answers:
            url = answer.page.url
            is_front = url == f"{origin_of(url)}/" and self._has_query_form
            if site_of(url) != self.site.name or is_front:
                continue
            if found := await run_in_thread_if_large([answer.page], addable_url, answer):
                return found
        return None

    async def _read_pages(self) -> None:
        first_failure = None
        for _ in range(self._crawl.max_pages):
            if await self.is_done() or (link := self._next_link()) is None:
                break
            try:
                await self._read(link)
            except FetchError as error:
                first_failure = first_failure or error
                if self._note_failure(link, error):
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

    def _next_link(self) -> QueuedLink | None:
        rule = self._crawl.stop_at
        if rule == "form" and self._has_query_form:
            return None
        if rule != "source" or not self.report.verdicts["deep_web"]:
            return self._frontier.pop()
        return self._link_past_source() or self._link_past_box()

    def _link_past_box(self) -> QueuedLink | None:
        """A link such as "Jobs", while the only sources are boxes that may be site-wide.

        A box that is sent to its own page may have its like over another section's database.
        """
        most = MAX_ENTRANCES_AFTER_GOOD_BOX if self._state.has_own_search else MAX_ENTRANCES
        is_open = self._has_only_boxes or self._like_boxes.worth_trying(at_entrance=True)
        if not is_open or self._entrances_after_source >= most:
            return None
        link = self._frontier.pop(lambda each: each.rating.is_entrance)
        self._entrances_after_source += bool(link)
        return link

    def _link_past_source(self) -> QueuedLink | None:
        if self._pages_after_source >= MAX_PAGES_AFTER_SOURCE:
            return None
        link = self._frontier.pop(
            lambda each: each.score >= PROMISING or (each.topical and not self._has_wanted_source)
        )
        self._pages_after_source += bool(link and not link.is_seed)
        return link

    async def _read(self, link: QueuedLink) -> None:
        if link.is_seed:
            answer = await self._open_seed(link.url)
            self._seed_answers = [*self._seed_answers, answer][:MAX_ADDABLE_SEEDS]
        else:
            answer = await self.session.get(link.url, referer=link.referer, stay_on=self.site.name)
        self._failures_in_a_row = 0
        page = answer.page
        if link.is_seed and answer.status in (404, 410):
            self._frontier.add_seeds([f"{origin_of(link.url)}/"])  # a stale link to a live site
        if answer.status >= 300:
            raise FetchError(f"http_{answer.status}", f"it answers HTTP {answer.status}")
        if (landing := site_of(page.url)) != self.site.name:
            self.moves.append(page.url)
            raise FetchError("moved", f"it redirects to {landing}")
        if link.rating.is_entrance:
            await skim(page, self._note_entrance, page)
        try:
            await skim(page, self._frontier.add_links, page, link.depth)
            await self._emit_forms(page)
            if rendered := await self._rendering.render_if_empty(page):
                await skim(rendered, self._frontier.add_links, rendered, link.depth)
                await self._emit_forms(rendered, is_rendered=True)
        except LimitError as error:
            raise FetchError("past_limit", str(error)) from error
        self.report.pages += 1
        await self._emit_deferred(is_last=False)
        if not self.report.verdicts["deep_web"]:
            await skim(page, self._declared.note_page, page)
        page.drop_tree()  # the visit may keep the page to its end
        if self.report.pages >= PAGES_FIRST:
            await self._try_declared()

    def _note_entrance(self, page: Page) -> None:
        self._entrance_urls.add(page.url)
        with suppress(LimitError):  # reading its links reports that
            self._declared.note_entrance(page)
            self._rendering.note_entrance(page)

    async def _try_declared(self) -> None:
        """Framed and declared searches cost requests, so they wait until no form gave a source."""
        if self._crawl.stop_at == "form" and self._has_query_form:
            return
        while self._has_only_boxes and (
            page := await self._declared.next_framed_page(at_entrances_only=self._has_enough())
        ):
            with suppress(LimitError):
                await self._emit_forms(page)
        while not self._has_enough() and (found := await self._declared.next_form()):
            form, page = found
            identifier = form_id(self.site.name, form, [("template", form.template)])
            if identifier not in self._state.forms.ids:
                await self._emit(identifier, FormContext(identifier, form, page, self._state, 0))

    def _has_enough(self) -> bool:
        has_form = self._crawl.stop_at == "form" and self._has_query_form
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
        max_forms = self._crawl.max_forms
        self._state.home = self._state.home or page
        again = self._like_boxes.worth_trying(at_entrance=page.url in self._entrance_urls)
        forms = self._state.forms.new_on(page, is_rendered=is_rendered, again=again)
        while found := await skim(page, next, forms, None):
            identifier, page_id, form = found
            if len(self._state.forms.ids) > max_forms:
                raise LimitError(f"the site has more than {max_forms} distinct forms")
            context = FormContext(page_id, form, page, self._state, requests_before, is_rendered)
            if self._declared.repeats(form):
                continue
            defer = partial(self._rendering.defer_form, identifier, context)
            if identifier in again or not await run_in_thread_if_large([page], defer):
                await self._like_boxes.emit(identifier, context, self._emit)

    async def _emit_deferred(self, *, is_last: bool) -> None:
        for identifier, context in self._rendering.deferred_forms(is_last=is_last):
            await self._emit(identifier, context)

    async def _emit(self, identifier: str, context: FormContext) -> FormItem:
        form, page_url = context.form, public_url(context.page.url)
        method, action = target_of(form, form.default_button)
        item = FormItem(identifier, self.site.name, page_url, public_action(action), method)
        await self._crawl.emit_form(item, context)
        self.report.verdicts[item.verdict] += 1
        self._has_wanted_source |= item.on_topic
        if context.used_browser or item.reason == "needs_browser":
            self._state.forms.note_scripted(form)
        if item.verdict == "deep_web":
            await run_in_thread_if_large([context.page], self._note_source, item, context)
        if context.decision and context.decision.searchable:
            self._has_query_form = True
            self._declared.note_search(
                form, is_verified=item.verdict not in ("broken", "unverified")
            )
        return item

    def _note_source(self, item: FormItem, context: FormContext) -> None:
        is_box = _is_box(context.form) and not self._is_sections_own(context)
        self._has_only_boxes &= is_box
        is_wanted = item.on_topic or self._crawl.topic is None
        if not is_box or (is_wanted and _topic_fields_shown(item, context) >= _GOOD_ATTRIBUTES):
            self._state.has_own_search = True
            self._rendering.note_source(context)

    def _is_sections_own(self, context: FormContext) -> bool:
        """Whether a form stands on a page such as "Jobs", and not in the site's menus there."""
        if context.page.url not in self._entrance_urls:
            return False
        body = context.page.without("header", "nav")
        return context.page_id in distinct_forms(self.site.name, body, self.session.classifier)

    def _note_failure(self, link: QueuedLink, error: FetchError) -> bool:
        """Count the failure, and say whether it ends the visit."""
        self.report.problems[error.reason] += 1
        if link.is_seed:
            self.report.seed_problem = f"{error.detail} ({error.reason})"
        level = logging.INFO if link.is_seed or error.reason == "past_limit" else logging.DEBUG
        logger.log(level, "Could not read %s: %s (%s)", public_url(link.url), error, error.reason)
        self._failures_in_a_row += error.reason in _SITE_IS_DOWN
        return error.reason in _ENDS_VISIT or self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW

    def _refusal(self) -> FetchError | None:
        """A probe may have met the wall."""
        refusals = self.session.refusals.items()
        return next((e for url, e in refusals if site_of(url) == self.site.name), None)

    def _give_up(self, error: FetchError) -> None:
        self.report.reason, self.report.detail = error.reason, error.detail


def _is_box(form: Form) -> bool:
    """Whether a form is one box, with at most a choice such as "All departments" beside it."""
    fields = visible_fields(form)
    boxes = sum(field.is_text_box for field in fields)
    return boxes <= 1 and len(fields) <= 1 + boxes


def _topic_fields_shown(item: FormItem, context: FormContext) -> int:
    """How many fields of their topic most of a source's records have, besides the title."""
    if not (probe_set := context.probe_set):
        return 0
    topics = [topic for topic in probe_set.topics if topic.name == item.topic]
    keys = Counter(key for record in probe_set.records for key in record.fields)
    usual = (key for key, count in keys.items() if 2 * count > len(probe_set.records))
    named = map(span_name, usual)
    return len({topic.field_named(name) for name in named for topic in topics} - {None})
