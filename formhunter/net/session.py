"""The one way to send a request. The middlewares and the handler guard all that passes here."""

import asyncio
import time
from collections.abc import AsyncIterator, Hashable, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from http.cookiejar import Cookie, DefaultCookiePolicy
from types import TracebackType
from typing import Any, Self
from urllib.request import Request as CookieRequest
from weakref import WeakKeyDictionary

from scrapy import FormRequest, Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.http.request import NO_CALLBACK

from formhunter import signals
from formhunter.common.urls import host_of, is_public_suffix, origin_of
from formhunter.forms.model import Submission
from formhunter.net.addresses import Address, AllowedHosts
from formhunter.net.answers import answer_of
from formhunter.net.failures import CrawlStoppedError, FetchError, explain, local_fault
from formhunter.net.memory import MAY_WAIT, MemoryBudget, OverBudgetError
from formhunter.net.options import classifier_of, sites_of
from formhunter.net.robots import Robots
from formhunter.net.sites import Origin
from formhunter.net.stopping import Waits, until_stopped
from formhunter.prequery import Classifier
from formhunter.results.model import Answer

SESSION = "formhunter_session"
STAY_ON = "formhunter_stay_on"
REQUESTS = "formhunter/requests"
"""The stat of the requests sent. Scrapy's own also counts those that a stop finds waiting."""
MAX_COOKIES = 180

_MEMORY_BUDGETS: WeakKeyDictionary[Crawler, MemoryBudget] = WeakKeyDictionary()


class Session:
    """One visit to a site: its cookies, its robots.txt, its budget and where it may lead."""

    def __init__(
        self, crawler: Crawler, allowed_hosts: AllowedHosts, *, time_limit: float | None = None
    ) -> None:
        handler = crawler.settings["DOWNLOAD_HANDLERS"].get("http")
        if not str(handler).startswith("formhunter."):
            raise RuntimeError("FormHunter's add-on is off, so its guards are: add it to ADDONS")
        self.crawler = crawler
        self.allowed_hosts = allowed_hosts
        self.sites = sites_of(crawler)
        self.requests = 0
        """All that was sent, with redirects, retries and robots.txt."""
        self.max_requests: int | None = None
        self.addresses: dict[str, list[Address]] = {}
        self.robots: dict[str, asyncio.Future[Robots]] = {}
        self.refusals: dict[str, FetchError] = {}
        """Origins that told us to go away."""
        self.transfers = Waits()
        """Those under way, which end with the session."""
        self.waits_until: float | None = None
        """Until this monotonic time, a 429's Retry-After is waited out and the request repeated."""
        self.is_closed = False
        # Only visits share a budget: a session without a time limit might never release its part.
        self.memory_budget = (
            _MEMORY_BUDGETS.setdefault(crawler, MemoryBudget()) if time_limit else MemoryBudget()
        )
        self._jars: dict[Hashable, CookieJar] = {}
        self._stand_ins: set[str] = set()
        self._cookies = crawler.get_downloader_middleware(CookiesMiddleware)
        self._holds = 0
        self._held_since = self._held_for = 0.0
        self._deadline = time.monotonic() + time_limit if time_limit else None

    @classmethod
    def for_urls(cls, crawler: Crawler, urls: Iterable[str], *, is_timed: bool = False) -> Self:
        """A session for the user's addresses. If it `is_timed`, it has a visit's time limit."""
        hosts = AllowedHosts.of_urls(
            urls, trusted=crawler.settings.getlist("FORMHUNTER_PRIVATE_HOSTS")
        )
        time_limit = crawler.settings.getfloat("FORMHUNTER_SITE_TIMEOUT") if is_timed else None
        return cls(crawler, hosts, time_limit=time_limit)

    @property
    def classifier(self) -> Classifier:
        """The one that the crawler's settings name. It judges each form that is to be sent."""
        return classifier_of(self.crawler)

    @staticmethod
    def of(request: Request) -> "Session":
        session = request.meta.get(SESSION)
        if not isinstance(session, Session):
            raise FetchError("no_session", "FormHunter's spiders send requests through a Session")
        return session

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self.is_closed = True
        self.memory_budget.release(self)
        self.transfers.end()
        if self._cookies:
            for key in self._jars:
                self._cookies.jars.pop(key, None)
        self._jars.clear()
        self.crawler.signals.send_catch_log(signals.session_closed, session=self)

    async def get(
        self,
        url: str,
        *,
        referer: str | None = None,
        stay_on: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Answer:
        """Follow a link. With `stay_on`, a redirect away from that site is refused."""
        request = _request(Request, url, referer, headers=headers, meta={STAY_ON: stay_on})
        return answer_of(await self.send(request))

    async def submit(
        self, submission: Submission, *, referer: str, meta: dict[str, Any] | None = None
    ) -> Response:
        request = _request(
            FormRequest,
            submission.url,
            referer,
            method=submission.method,
            body=submission.body,
            meta=meta,
        )
        if submission.method != "GET":
            request.headers["Content-Type"] = submission.content_type
            request.headers["Origin"] = origin_of(referer)
        return await self.send(request)

    async def send(self, request: Request) -> Response:
        """The complete response to a request.

        Raises FetchError, with the cause, if none comes. Raises CrawlStoppedError if that is not
        the site's doing.
        """
        async with until_stopped(self.crawler):
            if self._deadline and self.clock() > self._deadline:
                raise FetchError("site_timeout", "the site took longer than its time limit")
            request.meta.update({SESSION: self, MAY_WAIT: request.method == "GET"})
            while True:
                try:
                    return await self.crawler.engine.download_async(request)
                except OverBudgetError as error:
                    weight = error.weight
                except (CrawlStoppedError, FetchError):
                    raise
                except Exception as error:
                    raise local_fault(error) or explain(error) from error
                finally:
                    self._drop_surplus_cookies()
                await self._wait_for_memory(weight)

    async def _wait_for_memory(self, weight: int) -> None:
        """Wait until a response fits."""
        self.memory_budget.discard(weight)
        weight = max(weight, self.crawler.settings.getint("DOWNLOAD_MAXSIZE"))
        self.memory_budget.release(self)  # or all might wait for each other
        with self.held_up():
            while not (self.is_closed or self.memory_budget.claim(self, weight)):
                await asyncio.sleep(0.2)

    @contextmanager
    def held_up(self) -> Iterator[None]:
        """A wait for a limit of ours, which does not count against the site's time."""
        if not self._holds:
            self._held_since = time.monotonic()
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1
            if not self._holds:
                self._held_for += time.monotonic() - self._held_since

    @asynccontextmanager
    async def timeout(self, seconds: float) -> AsyncIterator[None]:
        """`asyncio.timeout`, in the site's own time."""

        async def expire() -> None:
            await self.sleep(seconds)
            scope.reschedule(0)

        async with asyncio.timeout(None) as scope:
            timer = asyncio.ensure_future(expire())
            try:
                yield
            finally:
                timer.cancel()

    async def sleep(self, seconds: float) -> None:
        """Let so much of the site's own time pass."""
        due = self.clock() + seconds
        while (left := due - self.clock()) > 0:
            await asyncio.sleep(max(left, 0.1))

    def clock(self) -> float:
        """The site's own time: a monotonic clock that stands still while we hold it up."""
        return (self._held_since if self._holds else time.monotonic()) - self._held_for

    def jar_for(self, url: str) -> Hashable:
        """The key of the cookie jar for a request.

        Cookies cross ports and subdomains, so an origin that we may be signed in to has its own.
        """
        site = self.sites.at(url)
        self._stand_ins |= site.secrets.stand_ins
        key = (self, Origin.of(url)) if site.headers or site.cookies else self
        if self._cookies and key not in self._jars and not self.is_closed:
            self._cookies.jars[key] = self._jars[key] = CookieJar(_CookiePolicy())
        return key

    def _drop_surplus_cookies(self) -> None:
        for jar in self._jars.values():
            for cookie in list(jar)[MAX_COOKIES:]:
                jar.clear(cookie.domain, cookie.path, cookie.name)

    @property
    def is_spent(self) -> bool:
        return self.max_requests is not None and self.requests >= self.max_requests

    def count_request(self) -> None:
        if self.is_spent:
            raise FetchError("max_requests", f"the {self.max_requests} requests allowed are spent")
        self.requests += 1
        self.crawler.stats.inc_value(REQUESTS)

    def uncount_request(self) -> None:
        """For a request that this machine could not send."""
        self.requests -= 1
        self.crawler.stats.inc_value(REQUESTS, -1)

    def cookies(self) -> list[Cookie]:
        return [cookie for jar in self._jars.values() for cookie in jar]

    def cookie_values(self) -> set[str]:
        """The values that must not be stored: of cookies, and what stands for a site's secrets."""
        return {cookie.value or "" for cookie in self.cookies()} | self._stand_ins

    def back_off(self, url: str, refusal: FetchError) -> FetchError:
        """Send no more to the origin of `url`, and return `refusal` for the caller to raise."""
        self.refusals[origin_of(url)] = refusal
        return refusal


class _CookiePolicy(DefaultCookiePolicy):
    """Keeps the cookies of a site such as gov.uk from the other sites under its name."""

    def domain_return_ok(self, domain: str, request: CookieRequest) -> bool:
        name = domain.strip(".")
        if is_public_suffix(name) and name != host_of(request.full_url):
            return False
        return super().domain_return_ok(domain, request)


def _request(kind: type[Request], url: str, referer: str | None, **options: Any) -> Request:
    try:
        request = kind(url, callback=NO_CALLBACK, **options)
        if referer:
            request.headers["Referer"] = _referer(referer, request.url)
    except ValueError as error:
        raise FetchError("bad_url", "the address is malformed") from error
    return request


def _referer(page_url: str, target: str) -> str | None:
    """Browsers' default policy: another origin learns only the origin."""
    origin = origin_of(page_url)
    if origin == origin_of(target):
        return page_url.partition("#")[0]
    return None if origin.startswith("https:") and target.startswith("http:") else f"{origin}/"
