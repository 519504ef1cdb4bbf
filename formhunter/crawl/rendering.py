"""When a visit turns to the browser, and for which pages."""

import logging
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING
from weakref import proxy

from formhunter.common.errors import LimitError
from formhunter.common.redaction import public_url
from formhunter.common.urls import site_of
from formhunter.crawl.form_context import FormContext
from formhunter.net.browser import is_available, open_tab
from formhunter.net.browser.driver import MAX_OPENERS, press_opener
from formhunter.net.failures import FetchError
from formhunter.page import Page
from formhunter.prequery import judge_form
from formhunter.prequery.page_forms import distinct_forms
from formhunter.prequery.scripted import is_shell, may_hide_search

if TYPE_CHECKING:
    from formhunter.crawl.visit import Visit
    from formhunter.spiders.forms import FormsSpider


logger = logging.getLogger(__name__)

MAX_RENDERS = 4
MAX_SUSPECTS = 2
PLAIN_PAGES_FIRST = 10
"""So many pages have the chance to show a source that needs no browser."""


class Rendering:
    def __init__(self, spider: "FormsSpider", visit: "Visit") -> None:
        self._spider = spider
        self._visit: Visit = proxy(visit)  # with no cycle, a finished visit is freed at once
        self._waiting: list[tuple[str, FormContext]] = []
        self._suspects: list[Page] = []
        self._renders = 0
        self._has_plain_source = False

    @property
    def is_allowed(self) -> bool:
        return (
            self._spider.arguments.browser == "auto"
            and not self._visit.report.reason
            and not self._has_plain_source
            and is_available(self._spider.crawler)
        )

    def note_source(self, context: FormContext) -> None:
        self._has_plain_source |= not context.used_browser

    def defer_form(self, identifier: str, context: FormContext) -> bool:
        """Whether the form needs a browser, and so is kept for `due`."""
        if context.is_rendered or not self._spider.arguments.probe:
            return False
        if judge_form(context.form, self._spider.classifier).reason != "needs_browser":
            return False
        self._visit.forms.note_scripted(context.form)
        self._waiting.append((identifier, context))
        return True

    async def render_if_empty(self, page: Page) -> Page | None:
        """The page as its scripts draw it, if it is nothing without them."""
        if is_shell(page):
            return await self._render(page)
        is_wanted = len(self._suspects) < MAX_SUSPECTS and not self._knows_search()
        if is_wanted and may_hide_search(page):
            self._suspects.append(page)
        return None

    def deferred_forms(self, *, is_last: bool) -> list[tuple[str, FormContext]]:
        if not is_last and self._visit.report.pages < PLAIN_PAGES_FIRST:
            return []
        waiting, self._waiting = self._waiting, []
        return waiting

    async def pages_to_render(self) -> AsyncIterator[Page]:
        """The pages where a script may add a box, rendered, while the site shows no search."""
        while self._suspects and not self._knows_search():
            if page := await self._render(self._suspects.pop(0)):
                yield page

    def _knows_search(self) -> bool:
        verdicts = self._visit.report.verdicts
        return any(verdicts[each] for each in ("deep_web", "site_search", "search_engine"))

    async def _render(self, page: Page) -> Page | None:
        visit = self._visit
        if self._renders >= MAX_RENDERS or visit.report.verdicts["deep_web"]:
            return None
        if not self.is_allowed:
            if is_shell(page):
                visit.report.problems["needs_browser"] += 1
            return None
        self._renders += 1
        try:
            async with open_tab(visit.session, page.url) as tab:
                drawn = await tab.snapshot()
                for attempt in range(MAX_OPENERS if self._spider.arguments.probe else 0):
                    if self._shows_search(drawn) or not await press_opener(tab, attempt):
                        break
                    drawn = await tab.snapshot()
        except (FetchError, LimitError) as error:
            visit.report.problems[getattr(error, "reason", "past_limit")] += 1
            logger.info("Could not render %s: %s", public_url(page.url), error)
            return None
        return drawn if site_of(drawn.url) == visit.site.name else None

    def _shows_search(self, page: Page) -> bool:
        forms = distinct_forms(self._visit.site.name, page, self._spider.classifier).values()
        return any(judge_form(form, self._spider.classifier).kind == "search" for form in forms)
