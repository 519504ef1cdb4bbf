"""robots.txt as RFC 9309 has it. Scrapy's own middleware allows all when the file fails."""

import asyncio
import time
from dataclasses import replace
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http.request import NO_CALLBACK
from w3lib.encoding import html_to_unicode

from formhunter.common.urls import origin_of
from formhunter.net.answers import RAW
from formhunter.net.failures import FetchError
from formhunter.net.robots import Robots, RobotsRules
from formhunter.net.session import Session

CRAWL_DELAY = "formhunter_crawl_delay"
MAX_BYTES = 512 * 1024
_RETRY_AFTER = 600
_NO_SUCH_FILE = ("redirect_loop", "unsafe_redirect")
_PAST_LIMITS = ("too_large", "past_limit")
_BANS = ("robots_txt", *_PAST_LIMITS)


class RobotsMiddleware:
    """Refuses what robots.txt forbids, and reads the file again when it is old."""

    def __init__(self, agent: str, max_age: float) -> None:
        self._agent = agent
        self._max_age = max_age

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"]
        return cls(agent, settings.getfloat("FORMHUNTER_ROBOTS_MAX_AGE"))

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        session, origin = Session.of(request), origin_of(request.url)
        reading = session.robots.get(origin)
        if reading and reading.done() and (reading.cancelled() or reading.exception()):
            reading = None  # it was cut off on our side, which says nothing of the site
        last = reading.result() if reading and reading.done() else None
        if reading is None or (last and last.expires <= time.time()):
            reading = asyncio.ensure_future(self._read(session, origin, last))
            session.robots[origin] = reading
        robots = await reading
        # The owner's permission lifts the file's bans. Its Crawl-delay still holds.
        is_bound = not session.sites.at(request.url).ignore_robots
        if (failure := robots.failure) and (is_bound or failure.reason not in _BANS):
            raise FetchError(failure.reason, failure.detail, failure.retry_after)
        if is_bound and not robots.rules.allows(request.url):
            raise FetchError("robots_txt", "robots.txt forbids it")
        request.meta[CRAWL_DELAY] = robots.rules.crawl_delay

    async def _read(self, session: Session, origin: str, last: Robots | None) -> Robots:
        try:
            text = await _fetch(session, origin)
        except FetchError as error:
            soon = time.time() + min(self._max_age, _RETRY_AFTER)
            if error.reason in _PAST_LIMITS:
                error = FetchError(error.reason, f"robots.txt: {error.detail}")
            elif last:  # the last copy holds while the file is unreachable: RFC 9309 §2.4
                return replace(last, expires=soon)
            return Robots(RobotsRules.parse("", self._agent), soon, error)
        return Robots(RobotsRules.parse(text, self._agent), time.time() + self._max_age)


async def _fetch(session: Session, origin: str) -> str:
    """The text of robots.txt, which is empty if there is none. Raises FetchError."""
    meta = {"dont_obey_robotstxt": True, RAW: True}
    try:
        response = await session.send(Request(f"{origin}/robots.txt", NO_CALLBACK, meta=meta))
    except FetchError as error:
        if error.reason in _NO_SUCH_FILE:
            return ""
        raise
    if response.status >= 500:
        raise FetchError("robots_txt", f"robots.txt answers {response.status}")
    if response.status >= 300:
        return ""
    return html_to_unicode("charset=utf-8", response.body[:MAX_BYTES])[1]
