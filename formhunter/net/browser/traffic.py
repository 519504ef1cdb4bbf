"""Answers each request of a tab, through the session and the safety gate, or with a refusal."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from html import escape

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page as BrowserPage
from playwright.async_api import Request, Route

from formhunter.common.errors import LimitError
from formhunter.common.urls import origin_of
from formhunter.net.browser.fetching import Reply, SharedCookies, fetch, passed_on, usage_of
from formhunter.net.browser.model import Exchange, Refusal
from formhunter.net.failures import CrawlStoppedError, FetchError
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.prequery.gate.requests import RequestEvidence
from formhunter.prequery.gate.scripts import ScriptEvidence, check_script, plain

MAX_REQUESTS = 300
MAX_BYTES = 64 * 1024 * 1024
MAX_BODY_BYTES = 1024 * 1024
MAX_REPEATS = 5
MAX_REFUSALS = 200

_RECORDED = ("document", "xhr", "fetch")
_NEEDED = (*_RECORDED, "script", "stylesheet", "other")
_DECORATION = ("image", "media", "font", "texttrack", "manifest")
_ENDS_THE_VISIT = ("site_timeout", "max_requests")
_TIMESTAMP = re.compile(r"\d{10,}")
_ALLOW_ORIGIN = "access-control-allow-origin"


class Traffic:
    """The requests of one tab: it admits, sends and records them."""

    def __init__(self, session: Session, page: BrowserPage) -> None:
        self.gate = Gate()
        self.cookies = SharedCookies(session, page.context)
        self.exchanges: list[Exchange] = []
        self.refused: list[Refusal] = []
        self.failure: FetchError | CrawlStoppedError | None = None
        """What has made the tab useless."""
        self.pending = 0
        self.last_active = time.monotonic()
        self._session = session
        self._page = page
        self._held: dict[str, Reply] = {}
        self._repeats: Counter[str] = Counter()
        self._requests = 0
        self._bytes = 0
        # Requests wait here rather than in the downloader, so those of a closed tab never leave.
        self._turn = asyncio.Lock()

    def hold(self, reply: Reply) -> None:
        """Keep a document for the navigation that is about to ask for it."""
        self._held[reply.url.partition("#")[0]] = reply

    def refuse(self, method: str, url: str, error: FetchError) -> None:
        self._session.crawler.stats.inc_value(f"formhunter/browser/refused/{error.reason}")
        if len(self.refused) < MAX_REFUSALS:
            self.refused.append(Refusal(method, url[:2000], error.reason, error.detail))

    async def answer(self, route: Route) -> None:
        request = route.request
        with suppress(PlaywrightError):  # the page has gone, or no longer waits
            try:
                if request.resource_type not in _DECORATION:
                    self._admit(request)
                    await self._fulfil(route)
                    return
            except FetchError as error:
                self.refuse(request.method, request.url, error)
                if error.reason in _ENDS_THE_VISIT:
                    self.failure = error
            except CrawlStoppedError as error:
                self.failure = error
            await route.abort("aborted")  # any other code replaces the page with an error page

    def _admit(self, request: Request) -> None:
        if request.resource_type not in _NEEDED or "prefetch" in _purpose(request):
            raise FetchError("unsafe_request", "beacons, streams and prefetches are not sent")
        if request.is_navigation_request() and not self._is_in_tab(request):
            raise FetchError("pop_up", "pop-ups are not opened")
        body = request.post_data_buffer or b""
        self.gate.check(request.method, request.url, request.headers, body)
        self._requests += 1
        if self._requests > MAX_REQUESTS:
            raise FetchError("past_limit", f"the page is past {MAX_REQUESTS} requests")
        if request.is_navigation_request() and request.frame.parent_frame is None:
            self._repeats.clear()
        elif not self.gate.is_querying:
            address = _TIMESTAMP.sub("", request.url)
            self._repeats[address] += 1
            if self._repeats[address] > MAX_REPEATS:
                raise FetchError("past_limit", "the page asks for it again and again")

    def _is_in_tab(self, request: Request) -> bool:
        try:
            return request.frame.page == self._page
        except PlaywrightError:  # a pop-up's first request comes before its frame
            return False

    async def _fulfil(self, route: Route) -> None:
        request = route.request
        self.pending += 1
        try:
            reply = await self._reply(request)
            self._bytes += len(reply.body)
            self._record(request, reply)
            if reply.url.partition("#")[0] != request.url.partition("#")[0]:
                reply = self._after_redirect(request, reply)
            # Playwright would grant every origin access to an answer that is silent about it.
            headers = {_ALLOW_ORIGIN: origin_of(request.url), **reply.headers}
            await route.fulfill(status=reply.status, headers=headers, body=reply.body)
        finally:
            self.pending -= 1
            self.last_active = time.monotonic()

    async def _reply(self, request: Request) -> Reply:
        url, kind = request.url, request.resource_type
        async with self._turn:
            if self._page.is_closed():
                raise FetchError("browser_failed", "the page was closed")
            if self._bytes > MAX_BYTES:
                raise FetchError("past_limit", f"the page is past {MAX_BYTES >> 20} MiB")
            known = self._held if kind == "document" else usage_of(self._session).files
            if request.method == "GET" and url in known:
                return known.pop(url) if kind == "document" else known[url]
            reply = await fetch(
                self._session,
                kind,
                url,
                method=request.method,
                headers=passed_on(request.headers),
                body=request.post_data_buffer or b"",
                cookies=await self.cookies.set_by_scripts(url),
            )
            await self.cookies.show_to_scripts()
            return reply

    def _after_redirect(self, request: Request, reply: Reply) -> Reply:
        if request.is_navigation_request():
            # The document must stand at its own address, for its links and its origin.
            self.hold(reply)
            forward = f'<meta http-equiv="refresh" content="0;url={escape(reply.url)}">'
            headers = {"content-type": "text/html; charset=utf-8"}
            return Reply(request.url, 200, headers, forward.encode())
        is_foreign = origin_of(reply.url) != origin_of(request.url)
        if is_foreign and request.resource_type in _RECORDED and _ALLOW_ORIGIN not in reply.headers:
            raise FetchError("offsite", "it redirects to an origin that the page may not read")
        return reply

    def _record(self, request: Request, reply: Reply) -> None:
        if request.resource_type in _RECORDED:
            content_type = reply.headers.get("content-type", "")
            exchange = Exchange(
                kind=request.resource_type,
                method=request.method,
                url=request.url,
                headers=passed_on(request.headers),
                body=request.post_data_buffer or b"",
                status=reply.status,
                content_type=content_type,
                text=Page.from_bytes(reply.url, reply.body, content_type).text,
            )
            self.exchanges.append(exchange)


def _purpose(request: Request) -> str:
    return request.headers.get("sec-purpose") or request.headers.get("purpose", "")


class Gate:
    """Puts a tab's requests before the safety gate, with the query that is being sent."""

    def __init__(self) -> None:
        self.allows_posts = True
        self._words: tuple[str, ...] = ()
        self._follow_up = False
        self._queried: set[str] = set()
        self._was_asked_by_get = False

    @property
    def is_querying(self) -> bool:
        return bool(self._words) or self._follow_up

    @contextmanager
    def querying(self, words: Iterable[str], *, follow_up: bool) -> Iterator[None]:
        before = self._words, self._follow_up
        self._words, self._follow_up = tuple(filter(None, map(plain, words))), follow_up
        try:
            yield
        finally:
            self._words, self._follow_up = before

    def check(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> None:
        """Raises FetchError unless the request may be sent."""
        if method == "POST" and not self.allows_posts:
            raise FetchError("unsafe_request", "it is a POST from a box that may edit a filter")
        if len(body) > MAX_BODY_BYTES:
            raise FetchError("unsafe_request", "its body is too large for a query")
        try:
            request = RequestEvidence.sent(method, url, headers, body)
        except LimitError as error:
            raise FetchError("unsafe_request", str(error)) from None
        script = ScriptEvidence(
            request, self._words, self._follow_up, self._queried, self._was_asked_by_get
        )
        if objection := check_script(script):
            raise FetchError("unsafe_request", f"the safety gate objects: {objection.cause}")
        if script.carries_query and script.is_post:
            self._queried.add(script.endpoint)
        elif script.carries_query:
            self._was_asked_by_get = True
