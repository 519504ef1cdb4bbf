"""When a request may leave: in its host's turn, within CONCURRENT_REQUESTS, and with a socket.

Scrapy applies that limit only to requests from its scheduler, which a session does not use. Here it
covers just the transfer, so a request holds no place while it waits for its robots.txt.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from formhunter.net.failures import CrawlStoppedError, FetchError, local_fault
from formhunter.net.session import Session
from formhunter.net.stopping import ensure_running

DELAY = "formhunter_delay"
"""The least time from the start of this request to that of its host's next."""
SLOT = "download_slot"
WAS_CONNECTED = "formhunter_was_connected"
"""Whether a request that failed may have reached its server."""

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0


class Pauses(dict[str, float]):
    """By slot, the monotonic time until which a host is left alone."""

    def extend(self, slot: str, seconds: float) -> None:
        """Note a pause, unless a longer one is under way. Forget the oldest that are over."""
        now = time.monotonic()
        self[slot] = max(self.pop(slot, now), now + seconds)
        while self and self[oldest := next(iter(self))] <= now:
            del self[oldest]

    def left(self, slot: str) -> float:
        return self[slot] - time.monotonic() if slot in self else 0


# For the whole process: each client of the Python API has a crawler of its own.
asked_pauses, delays = Pauses(), Pauses()
_HOSTS: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


class Turns:
    """Lets a crawler's requests leave. A downloader slot alone does not know of other crawlers."""

    def __init__(self, crawler: Crawler, free_files: Callable[[], object]) -> None:
        self._crawler = crawler
        self._free_files = free_files
        self._max_wait = crawler.settings.getfloat("FORMHUNTER_MAX_WAIT")
        self._patience = crawler.settings.getfloat("FORMHUNTER_OUTAGE_WAIT")
        most = crawler.settings.getint("CONCURRENT_REQUESTS")
        self._places = asyncio.Semaphore(most) if most > 0 else None

    async def send(
        self, request: Request, transfer: Callable[[Session, Request], Awaitable[Response]]
    ) -> Response:
        session, slot = Session.of(request), request.meta[SLOT]
        # Scrapy goes on with a request that nobody awaits, which would hold up its host's next.
        _ensure_open(session)
        async with session.transfers.block(), _HOSTS.setdefault(slot, asyncio.Lock()):
            await self._pause(slot, request.meta[DELAY])
            await self._take_place(session, slot)
            try:
                return await self._send_patiently(session, request, transfer)
            finally:
                if self._places:
                    self._places.release()

    async def _pause(self, slot: str, delay: float) -> None:
        if (wait := delays.left(slot)) > 0:
            await asyncio.sleep(min(wait, max(delay, self._max_wait)))
        while (wait := asked_pauses.left(slot)) > 0:
            if wait > self._max_wait:
                raise asked_to_wait(wait)
            await asyncio.sleep(wait)

    async def _take_place(self, session: Session, slot: str) -> None:
        if self._places and self._places.locked():
            with session.held_up():
                await self._places.acquire()
            if paced := self._crawler.engine.downloader.slots.get(slot):
                paced.lastseen = time.monotonic()  # its delay counts from here
        elif self._places:
            await self._places.acquire()

    async def _send_patiently(
        self,
        session: Session,
        request: Request,
        transfer: Callable[[Session, Request], Awaitable[Response]],
    ) -> Response:
        """Try again while this machine is at fault. A POST that may have left is not repeated."""
        pause, waited = _FIRST_PAUSE, 0.0
        while True:
            _ensure_open(session)
            delays.extend(request.meta[SLOT], request.meta[DELAY])
            counted = session.requests
            try:
                return await transfer(session, request)
            except Exception as error:
                if (fault := local_fault(error)) is None:
                    raise
                may_have_left = request.meta.pop(WAS_CONNECTED, False)
                if session.requests > counted and not may_have_left:
                    session.uncount_request()
                if waited >= self._patience or (may_have_left and request.method != "GET"):
                    raise fault from error
            self._free_files()
            with session.held_up():
                await asyncio.sleep(pause)
            pause, waited = min(2 * pause, _LONGEST_PAUSE), waited + pause


def _ensure_open(session: Session) -> None:
    ensure_running(session.crawler)
    if session.is_closed:
        raise CrawlStoppedError


def asked_to_wait(seconds: float) -> FetchError:
    return FetchError("rate_limited", f"it asks us to wait {seconds:.0f} s", seconds)
