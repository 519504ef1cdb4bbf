"""An open page, as the code that fills and reads it sees it."""

import asyncio
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page as BrowserPage

from formhunter.common.urls import origin_of
from formhunter.net.browser import scripts
from formhunter.net.browser.traffic import Traffic
from formhunter.net.failures import FetchError
from formhunter.net.session import Session, ensure_running
from formhunter.page import Page

SCRIPT_TIME = 10.0
SETTLING_TIME = 60.0
_QUIET = 0.25
_QUIET_WITH_WORKERS = 1.0  # their work cannot be seen until it is done
_RESTLESS = 2.0
"""How long after its last request a page with a clock or a carousel is taken as settled."""
_POLL = 0.05


class Tab:
    """A page that is open in Chromium."""

    def __init__(self, session: Session, page: BrowserPage, traffic: Traffic) -> None:
        self.page = page
        self.exchanges = traffic.exchanges
        """In order. The list only grows, up to the tab's limits on requests and bytes."""
        self.refused = traffic.refused
        self._session = session
        self._traffic = traffic

    def querying(
        self, words: str | Iterable[str], *, follow_up: bool = False
    ) -> AbstractContextManager[None]:
        """Let out POSTs that carry one of `words`: typed text or chosen values. Settle inside.

        With `follow_up`, also those that ask an address already queried for another page.
        """
        given = [words] if isinstance(words, str) else words
        return self._traffic.gate.querying(given, follow_up=follow_up)

    async def settle(self) -> None:
        """Wait, within bounds, until no request is under way and the document is still."""
        started = changed = time.monotonic()
        seen = None
        while time.monotonic() - started < SETTLING_TIME:
            await asyncio.sleep(_POLL)
            self._ensure_usable()
            if self._traffic.pending:
                continue
            try:
                state, is_busy = await self._evaluate(scripts.ACTIVITY)
            except PlaywrightError:  # between two documents
                state, is_busy = None, True
            now = time.monotonic()
            if is_busy or state != seen:
                seen, changed = state, now
            active = max(started, self._traffic.last_active)
            quiet = _QUIET_WITH_WORKERS if self.page.workers else _QUIET
            is_still = now - max(active, changed) >= quiet or now - active >= _RESTLESS
            if is_still and not self._traffic.pending:
                break
        self._ensure_usable()

    async def snapshot(self) -> Page:
        """The document as it is shown, with open shadow roots, and `hidden` on what is not."""
        self._ensure_usable()
        limit = self._session.crawler.settings.getint("DOWNLOAD_MAXSIZE") or 2**28
        try:
            html = await self._evaluate(scripts.SNAPSHOT, limit)
        except PlaywrightError:  # it went on to another document meanwhile
            await self.settle()
            html = await self._evaluate(scripts.SNAPSHOT, limit)
        if not isinstance(html, str):
            raise FetchError("too_large", "the rendered page is past the size limit")
        return Page(self.page.url, html)

    async def _evaluate(self, script: str, argument: object = None) -> Any:
        try:
            return await asyncio.wait_for(self.page.evaluate(script, argument), SCRIPT_TIME)
        except TimeoutError:
            raise FetchError("timeout", "a script of the page does not end") from None

    def _ensure_usable(self) -> None:
        ensure_running(self._session.crawler)
        if self._traffic.failure:
            raise self._traffic.failure
        if refusal := self._session.refusals.get(origin_of(self.page.url)):
            raise FetchError(refusal.reason, refusal.detail)
        if self.page.is_closed():
            raise FetchError("browser_failed", "the page was closed")
