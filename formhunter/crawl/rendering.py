"""When a visit turns to the browser, and for which pages."""

import logging
from collections.abc import AsyncIterator
from functools import partial
from typing import TYPE_CHECKING

from formhunter.common.errors import LimitError
from formhunter.common.redaction import public_url
from formhunter.common.urls import site_of
from formhunter.crawl.form_context import FormContext, VisitState
from formhunter.net.browser import open_tab
from formhunter.net.browser.revealing import reveal_search
from formhunter.net.failures import FetchError
from formhunter.page import Page
from formhunter.page.threads import skim
from formhunter.prequery import judge_form
from formhunter.prequery.page_forms import distinct_forms
from formhunter.prequery.scripted import has_field_menu, is_shell, may_hide_search

if TYPE_CHECKING:
    from formhunter.net.browser.tab import Tab

logger = logging.getLogger(__name__)

MAX_RENDERS = 4
MAX_PAGES_TO_RENDER = 2
PLAIN_PAGES_FIRST = 10
"""So many pages have the chance to show a source that needs no browser."""


class Rendering:
    """Decides which pages of a visit are rendered, and holds back the forms that need a browser."""

    def __init__(self, visit: VisitState, *, may_probe: bool) -> None:
        self._visit = visit
        self._may_probe = may_probe
        self._classifier = visit.session.classifier
        self._entrances: list[Page] = []
        self._deferred: list[tuple[str, FormContext]] = []
        self._pages_to_render: list[Page] = []
        self._menus = 0
        self._renders = 0

    def note_source(self, context: FormContext) -> None:
        self._visit.wants_browser &= context.used_browser

    def note_entrance(self, page: Page) -> None:
        """Keep a page such as "Jobs" for `entrances_to_render`, if a script may add a box to it."""
        is_wanted = self._visit.wants_browser and len(self._entrances) < MAX_PAGES_TO_RENDER
        if not is_wanted or is_shell(page):
            return
        # A button in the site's menus would only show the site-wide box again.
        if may_hide_search(page) and may_hide_search(page.without("header", "nav")):
            self._entrances.append(page)

    async def entrances_to_render(self) -> AsyncIterator[Page]:
        """Those pages, rendered. A site-wide box does not stand in for their search."""
        for page in self._entrances:
            self._pages_to_render = [each for each in self._pages_to_render if each is not page]
            if rendered := await self._render(page):
                yield rendered

    def defer_form(self, identifier: str, context: FormContext) -> bool:
        """Whether the form needs a browser, and so is kept for `deferred_forms`."""
        if context.is_rendered or not self._may_probe:
            return False
        if context.by_markup.reason != "needs_browser":
            return False
        self._visit.forms.note_scripted(context.form)
        self._deferred.append((identifier, context))
        return True

    async def render_if_empty(self, page: Page) -> Page | None:
        """The page as its scripts draw it, if it is empty or has a menu of fields."""
        if await skim(page, is_shell, page):
            return await self._render(page)
        if not self._visit.wants_browser or self._has_rendered_enough():
            return None
        # A menu of fields is so sure a sign of a database that only a source makes it needless.
        may_show_menu = self._menus < MAX_PAGES_TO_RENDER
        if may_show_menu and await skim(page, has_field_menu, page):
            self._menus += 1
            return await self._render(page, wants_menu=True)
        is_wanted = len(self._pages_to_render) < MAX_PAGES_TO_RENDER and not self._knows_search()
        if is_wanted and await skim(page, may_hide_search, page):
            self._pages_to_render.append(page)
        return None

    def deferred_forms(self, *, is_last: bool) -> list[tuple[str, FormContext]]:
        """The forms held back so far, once plain pages have had their chance."""
        if not is_last and self._visit.report.pages < PLAIN_PAGES_FIRST:
            return []
        deferred, self._deferred = self._deferred, []
        return deferred

    async def pages_to_render(self) -> AsyncIterator[Page]:
        """The pages where a script may add a box, rendered, while the site shows no search."""
        while self._pages_to_render and not self._knows_search():
            if page := await self._render(self._pages_to_render.pop(0)):
                yield page

    def _knows_search(self) -> bool:
        verdicts = self._visit.report.verdicts
        return any(verdicts[each] for each in ("deep_web", "site_search", "search_engine"))

    def _has_rendered_enough(self) -> bool:
        return self._renders >= MAX_RENDERS or self._visit.has_own_search

    async def _render(self, page: Page, *, wants_menu: bool = False) -> Page | None:
        visit = self._visit
        if self._has_rendered_enough():
            return None
        if not visit.may_use_browser:
            if is_shell(page):
                visit.report.problems["needs_browser"] += 1
            return None
        self._renders += 1
        try:
            async with open_tab(visit.session, page.url) as tab:
                if self._may_probe:
                    is_shown = partial(self._shows_search, tab, page if wants_menu else None)
                    await reveal_search(tab, is_shown, self._classifier)
                rendered = await tab.snapshot()
        except (FetchError, LimitError) as error:
            visit.report.problems[getattr(error, "reason", "past_limit")] += 1
            logger.info("Could not render %s: %s", public_url(page.url), error)
            return None
        return rendered if site_of(rendered.url) == visit.site.name else None

    async def _shows_search(self, tab: "Tab", known: Page | None) -> bool:
        """Whether the tab has a search, other than those of `known`."""
        forms_of = partial(distinct_forms, self._visit.site.name, classifier=self._classifier)
        old = forms_of(known) if known else {}
        forms = (form for key, form in forms_of(await tab.snapshot()).items() if key not in old)
        return any(judge_form(form, self._classifier).kind == "search" for form in forms)
