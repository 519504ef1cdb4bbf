"""The pause between requests to a host: the longest of the user's, Crawl-delay and Retry-After."""

import re
import time
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.httpobj import urlparse_cached

from formhunter.common.urls import host_of, origin_of
from formhunter.middlewares.robots import CRAWL_DELAY
from formhunter.net.addresses import is_loopback
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.net.turns import DELAY, SLOT, asked_pauses, asked_to_wait

LEAST_WAIT = 1
"""After a 429, whatever its Retry-After says."""
_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")


class PolitenessMiddleware:
    """Sets each host's delay, and notes when a host asks us to wait. `Turns` keeps both."""

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._crawler = crawler
        self._delay = settings.getfloat("DOWNLOAD_DELAY")
        user_set_delay = (settings.getpriority("DOWNLOAD_DELAY") or 0) > SETTINGS_PRIORITIES[
            "addon"
        ]
        self._loopback_delay = self._delay if user_set_delay else 0.0
        self._slot_delays = {
            name.lower(): float(options.get("delay", 0))
            for name, options in settings.getdict("DOWNLOAD_SLOTS").items()
        }
        self._is_throttled = settings.getbool("AUTOTHROTTLE_ENABLED")
        self._max_wait = settings.getfloat("FORMHUNTER_MAX_WAIT")
        self._back_off = settings.getfloat("FORMHUNTER_BACK_OFF")
        self._crawl_delays: dict[str, dict[str, float]] = {}
        """By slot and origin: a host's origins and sessions all wait in one slot."""
        # An idle slot is discarded with its delay, and AutoThrottle lowers it after an answer.
        crawler.signals.connect(self._set_delay, signals.request_reached_downloader)
        if self._is_throttled:
            crawler.signals.connect(self._set_delay, signals.response_downloaded)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        host = host_of(request.url)
        # On loopback each port is a server of its own.
        request.meta[SLOT] = urlparse_cached(request).netloc if is_loopback(host) else host
        if request.meta.get(CRAWL_DELAY, 0) > self._max_wait:
            detail = f"robots.txt asks for {request.meta[CRAWL_DELAY]:g} s between requests"
            raise Session.of(request).back_off(request.url, FetchError("crawl_delay", detail))

    def process_response(self, request: Request, response: Response) -> Response:
        wait = retry_after(response.headers.get("Retry-After")) if response.status >= 400 else None
        if response.status == 429:
            wait = self._back_off if wait is None else max(wait, LEAST_WAIT)
        if wait is None:
            return response
        asked_pauses.extend(request.meta[SLOT], wait)
        if wait > self._max_wait:
            raise Session.of(request).back_off(request.url, asked_to_wait(wait))
        return response

    def _own_delay(self, request: Request) -> float:
        """The delay that the settings give to the request's host."""
        host = host_of(request.url)
        delay = Session.of(request).sites.at(request.url).delay
        if delay is None:
            delay = self._loopback_delay if is_loopback(host) else self._delay
        return max(
            delay,
            self._slot_delays.get(host, 0),
            self._slot_delays.get(request.meta[SLOT].lower(), 0),
        )

    def _note_crawl_delay(self, request: Request) -> None:
        name, delay = request.meta[SLOT], request.meta.get(CRAWL_DELAY)
        if delay and name not in self._crawl_delays:
            # A slot is discarded only after its delay has passed.
            slots = self._crawler.engine.downloader.slots
            self._crawl_delays = {k: v for k, v in self._crawl_delays.items() if k in slots}
            self._crawl_delays[name] = {}
        if delay is not None and name in self._crawl_delays:
            self._crawl_delays[name][origin_of(request.url)] = delay

    def _set_delay(self, request: Request) -> None:
        self._note_crawl_delay(request)
        name = request.meta[SLOT]
        slot = self._crawler.engine.downloader.slots[name]
        crawl_delay = max(self._crawl_delays.get(name, {}).values(), default=0.0)
        throttled = slot.delay if self._is_throttled else 0
        slot.delay = max(self._own_delay(request), crawl_delay, throttled)
        if crawl_delay > max(0, slot.delay * (1 - slot.jitter)):
            slot.jitter = 0  # it would cut the site's pause short
        request.meta[DELAY] = slot.delay * (1 - slot.jitter)


def retry_after(header: bytes | None) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or a date."""
    text = (header or b"").decode("latin-1").strip()
    if _SECONDS.fullmatch(text):
        return float(text)
    try:
        date = parsedate_to_datetime(text)
        # HTTP's dates are GMT, though the asctime form does not say so.
        return max(0.0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None
