"""robots.txt as RFC 9309 has it. Scrapy's own middleware allows all when the file fails."""

import asyncio
from dataclasses import dataclass
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http.request import NO_CALLBACK
from w3lib.encoding import html_to_unicode

from formhunter.net.answers import RAW
from formhunter.net.failures import FetchError
from formhunter.net.robots import Rules
from formhunter.net.session import Session
from formhunter.urls import origin_of

CRAWL_DELAY = "formhunter_crawl_delay"
MAX_BYTES = 512 * 1024
_NO_SUCH_FILE = ("redirect_loop", "unsafe_redirect")
_PAST_LIMITS = ("too_large", "past_limit")


@dataclass(frozen=True, slots=True)
class Robots:
    rules: Rules
    failure: FetchError | None = None


class RobotsMiddleware:
    def __init__(self, agent: str) -> None:
        self._agent = agent

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        return cls(settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"])

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        session, origin = Session.of(request), origin_of(request.url)
        if origin not in session.robots:
            session.robots[origin] = asyncio.ensure_future(_fetch(session, origin, self._agent))
        robots = await session.robots[origin]
        if robots.failure:
            raise FetchError(robots.failure.reason, robots.failure.detail)
        if not robots.rules.allows(request.url):
            raise FetchError("robots_txt", "robots.txt forbids it")
        request.meta[CRAWL_DELAY] = robots.rules.crawl_delay


async def _fetch(session: Session, origin: str, agent: str) -> Robots:
    no_rules = Rules.parse("", agent)
    meta = {"dont_obey_robotstxt": True, RAW: True}
    try:
        response = await session.send(Request(f"{origin}/robots.txt", NO_CALLBACK, meta=meta))
    except FetchError as error:
        if error.reason in _PAST_LIMITS:
            return Robots(no_rules, FetchError(error.reason, f"robots.txt: {error.detail}"))
        return Robots(no_rules, None if error.reason in _NO_SUCH_FILE else error)
    if response.status >= 500:
        return Robots(no_rules, FetchError("robots_txt", f"robots.txt answers {response.status}"))
    if response.status >= 300:
        return Robots(no_rules)
    _, text = html_to_unicode("charset=utf-8", response.body[:MAX_BYTES])
    return Robots(Rules.parse(text, agent))
