"""An open page, as the code that fills and reads it sees it."""

import asyncio
import re
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from typing import Any

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame, Locator
from playwright.async_api import Page as BrowserPage

from formhunter.common.urls import origin_of
from formhunter.net.browser import scripts
from formhunter.net.browser.traffic import Traffic
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.net.stopping import ensure_running
from formhunter.page import Page
from formhunter.results.rendered import STAMP, STAMPS

SCRIPT_TIME = 10.0
SETTLING_TIME = 60.0
_QUIET = 0.25
_QUIET_WITH_WORKERS = 1.0  # their work cannot be seen until it is done
_RESTLESS = 2.0
"""How long after its last request a page with a clock or a carousel is taken as settled."""
_POLL = 0.05
_MAX_FRAMES = 6
_SMALLEST_FRAME = 30
_STAMPS_A_FRAME = 1_000_000


class Tab:
    """A page that is open in Chromium."""

    def __init__(self, session: Session, page: BrowserPage, traffic: Traffic) -> None:
        self.page = page
        self.exchanges = traffic.exchanges
        """In order. The list only grows, up to the tab's limits on requests and bytes."""
        self.refused = traffic.refused
        self._session = session
        self._traffic = traffic
        self._frames = [page.main_frame]
        """Those that have been read. A stamp tells its frame's place here."""

    def querying(
        self, words: str | Iterable[str], *, follow_up: bool = False
    ) -> AbstractContextManager[None]:
        """Let out POSTs that carry one of `words`: typed text or chosen values. Settle inside.

        With `follow_up`, also those that ask an address already queried for another page.
        """
        given = [words] if isinstance(words, str) else words
        return self._traffic.gate.querying(given, follow_up=follow_up)

    def forbid_posts(self) -> None:
        """From now on, let out no POST, whatever it carries."""
        self._traffic.gate.allows_posts = False

    async def settle(self) -> None:
        """Wait, within bounds, until no request is under way and the document is still."""
        started = changed = time.monotonic()
        seen = None
        due = self._session.clock() + SETTLING_TIME
        while self._session.clock() < due:
            await asyncio.sleep(_POLL)
            self._ensure_usable()
            if self._traffic.pending:
                continue
            try:
                activity = [await _evaluate(each, scripts.ACTIVITY) for each in self.frames]
                state, is_busy = activity, any(busy for _, busy in activity)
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

    @property
    def frames(self) -> list[Frame]:
        """The main frame, and those whose content a snapshot has shown."""
        return [frame for frame in self._frames if not frame.is_detached()]

    async def snapshot(self, *, stamps: bool = False) -> Page:
        """The document as it is shown, with shadow roots and frames, and `hidden` on what is not.

        With `stamps`, each control has a number by which `locate` finds it.
        """
        self._ensure_usable()
        limit = self._session.crawler.settings.getint("DOWNLOAD_MAXSIZE") or 2**28
        try:
            html = await self._markup(self.page.main_frame, limit)
        except PlaywrightError:  # it went on to another document meanwhile
            await self.settle()
            html = await self._markup(self.page.main_frame, limit)
        return Page(self.page.url, html if stamps else STAMPS.sub("", html))

    def locate(self, stamp: str | None) -> Locator:
        """The element with this stamp, in whichever frame or shadow root."""
        return self._frame_of(stamp).locator(f'[{STAMP}="{_number(stamp)}"]').first

    def origin_at(self, stamp: str | None) -> str:
        """The origin of the document that has the element with this stamp."""
        frame = self._frame_of(stamp)
        while frame.parent_frame and not frame.url.startswith("http"):  # written by its parent
            frame = frame.parent_frame
        return origin_of(frame.url)

    def _frame_of(self, stamp: str | None) -> Frame:
        return self._frames[min(_number(stamp) // _STAMPS_A_FRAME, len(self._frames) - 1)]

    async def _markup(self, frame: Frame, limit: int) -> str:
        if frame not in self._frames:
            self._frames.append(frame)
        await _evaluate(frame, scripts.MARK, [STAMP, self._frames.index(frame) * _STAMPS_A_FRAME])
        html = await _evaluate(frame, scripts.SNAPSHOT, [limit, frame.parent_frame is not None])
        if not isinstance(html, str):
            raise FetchError("too_large", "the rendered page is past the size limit")
        for child in frame.child_frames[: 4 * _MAX_FRAMES]:
            if child not in self._frames and len(self.frames) > _MAX_FRAMES:
                continue
            with suppress(PlaywrightError):  # a frame may go at any time
                html = await self._with_frame(html, child, limit)
        return html

    async def _with_frame(self, html: str, frame: Frame, limit: int) -> str:
        """`html`, with the frame's content in the frame's place if it is large enough to see."""
        if not frame.url:
            return html  # its document was refused or has not been asked for
        element = await frame.frame_element()
        box, stamp = await element.bounding_box(), await element.get_attribute(STAMP)
        if not box or min(box["width"], box["height"]) < _SMALLEST_FRAME:
            return html
        content = await self._markup(frame, limit - len(html))
        tag = rf'<i?frame\b[^<>]* {STAMP}="{re.escape(stamp or "")}"[^<>]*>(?:</iframe>)?'
        # A parser drops whatever else stands in a frameset.
        html = re.sub(r"<(/?)frameset\b", r"<\1div", html)
        return re.sub(tag, lambda _: content, html, count=1)

    def _ensure_usable(self) -> None:
        ensure_running(self._session.crawler)
        if self._traffic.failure:
            raise self._traffic.failure
        if refusal := self._session.refusals.get(origin_of(self.page.url)):
            raise FetchError(refusal.reason, refusal.detail, refusal.retry_after)
        if self.page.is_closed():
            raise FetchError("browser_failed", "the page was closed")


def _number(stamp: str | None) -> int:
    return int(stamp) if stamp and stamp.isdecimal() and len(stamp) < 12 else 0


async def _evaluate(frame: Frame, script: str, argument: object = None) -> Any:
    """Run one of our scripts, once more if the page is too busy for it. None of them acts."""
    for _ in range(2):
        with suppress(TimeoutError):
            return await asyncio.wait_for(frame.evaluate(script, argument), SCRIPT_TIME)
    raise FetchError("timeout", "a script of the page does not end")
