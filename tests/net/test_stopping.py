"""The limit on requests at once, and stopping a crawl wherever its requests are."""

import asyncio
import threading
import time
from itertools import count, pairwise

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog import Catalog
from formhunter.crawl.visit import Visit
from formhunter.demo.server import Response
from formhunter.demo.sites import spa
from formhunter.net.failures import CrawlStoppedError
from formhunter.net.session import Session
from tests.net.browser.conftest import chromium  # noqa: F401
from tests.net.browser.driving import drive
from tests.running import crawl
from tests.sites import book_results, catalogue, links, paths, redirect, search_form, site


class Stopper:
    """A downloader middleware that stops the crawl while a chosen request is under way."""

    @classmethod
    def from_crawler(cls, crawler):
        stopper = cls()
        stopper.crawler, stopper.numbers = crawler, count(1)
        return stopper

    def process_request(self, request):
        if next(self.numbers) == self.crawler.settings.getint("STOP_AT"):
            closing = self.crawler.engine.close_spider_async(reason="stopped")
            self.closing = asyncio.ensure_future(closing)


def stop_at(number):
    return {"DOWNLOADER_MIDDLEWARES": {Stopper: 999}, "STOP_AT": number}


def slow_sites(serve, number, overlaps):
    busy = []

    def page(request):
        busy.append(request)
        overlaps.append(len(busy))
        time.sleep(0.02)
        busy.pop()
        if request.path == "/":
            return redirect("/start")
        return Response(links(f"/{len(overlaps)}a", f"/{len(overlaps)}b"))

    return [serve(page) for _ in range(number)]


@pytest.mark.parametrize("limit", [1, 4])
@ensureDeferred
async def test_the_limit_holds_and_the_crawl_still_stops(serve, limit):
    overlaps = []
    settings = {"CONCURRENT_REQUESTS": limit, "CLOSESPIDER_PAGECOUNT": 20}
    result = await crawl(*slow_sites(serve, 10, overlaps), settings=settings, limit=10)
    assert result.stats["finish_reason"] == "closespider_pagecount"
    assert min(limit, 2) <= max(overlaps) <= limit
    assert len(overlaps) <= 20 + 10 + 2 * limit  # with the redirects
    assert 20 <= result.stats["formhunter/requests"] <= len(overlaps) + limit
    assert not result.reports


@ensureDeferred
async def test_waiting_for_the_limit_costs_a_site_neither_its_time_nor_its_pause(serve):
    slow = serve(site({"*": lambda _: time.sleep(1.2) or "Hello"}))
    quick = serve(site({"*": "Hello"}))

    async def steps(session):
        first = asyncio.ensure_future(session.get(slow.url))
        while not slow.requests:
            await asyncio.sleep(0.01)
        with Session(session.crawler, session.allowed_hosts, time_limit=1) as other:
            await other.get(quick.url)
            await other.get(quick.url)
        await first

    await drive(steps, CONCURRENT_REQUESTS=1, ROBOTSTXT_OBEY=False, DOWNLOAD_DELAY=0.3)
    ((first, second),) = pairwise(quick.requests)
    assert first.time - slow.requests[0].time > 1
    assert second.time - first.time > 0.2


@pytest.mark.parametrize("wait", ["delay", "retry_after", "answer", "limit"])
@ensureDeferred
async def test_a_stop_ends_every_wait(serve, wait, caplog):
    """Each of these waits would last for an hour."""
    over = threading.Event()
    answers = {"delay": "Hello", "retry_after": Response("Busy", 503, {"Retry-After": "3600"})}
    servers = [serve(site({"*": answers.get(wait, lambda _: over.wait() and "")})) for _ in "ab"]
    settings = {"CLOSESPIDER_TIMEOUT": 0.3, "FORMHUNTER_MAX_WAIT": 4000, "DOWNLOAD_TIMEOUT": 3600}
    settings |= {"DOWNLOAD_DELAY": 3600 * (wait == "delay"), "CONCURRENT_REQUESTS": wait == "limit"}
    try:
        result = await crawl(*servers, settings=settings)
    finally:
        over.set()
    assert (result.stats["finish_reason"], result.reports) == ("closespider_timeout", [])
    assert all(len(server.requests) <= 1 for server in servers)
    assert not [each for each in caplog.records if each.levelname in ("WARNING", "ERROR")]


@ensureDeferred
async def test_no_hop_of_a_redirect_follows_a_stop(serve):
    server = serve(site({"/": redirect("/next"), "/next": "Hello"}))
    stops = []

    async def steps(session):
        with pytest.raises(CrawlStoppedError) as stop:
            await session.get(server.url)
        stops.append(stop)

    await drive(steps, ROBOTSTXT_OBEY=False, **stop_at(1))
    assert stops
    assert "/next" not in [request.path for request in server.requests]


@pytest.mark.parametrize(
    ("spider", "has_moved", "stops"),
    [
        ("book_forms", False, (3, 4, 7)),
        ("recheck", False, (1, 3, 4)),
        ("recheck", True, (5, 7)),
    ],
)
@ensureDeferred
async def test_a_stop_is_no_verdict_on_a_source(serve, spider, has_moved, stops):
    pages = {"/search": lambda request: redirect(request.target.replace("search", "found", 1))}
    server = serve(lambda request: catalogue({**pages, "/found": book_results})(request))
    await crawl(server)
    if has_moved:
        pages |= {"/": search_form("/found"), "/search": Response("Gone", 404)}
    with Catalog("output/catalog.db") as catalog:
        (before,) = catalog.sources()
        for number in stops:
            seeds = [server] if spider == "book_forms" else []
            result = await crawl(*seeds, spider=spider, settings=stop_at(number))
            assert (result.stats["finish_reason"], result.lines) == ("stopped", [])
            assert catalog.sources(every=True) == [before]
            assert not result.reports


@pytest.mark.usefixtures("chromium")
@ensureDeferred
async def test_a_stop_in_the_browser_is_no_verdict(serve):
    server = serve(spa.create())
    result = await crawl(server, settings={**stop_at(6), "CONCURRENT_REQUESTS": 1})
    assert result.stats["formhunter/browser/tabs"] == 1
    assert (result.stats["finish_reason"], result.lines, result.reports) == ("stopped", [], [])


@ensureDeferred
async def test_internal_errors_count_towards_closing(serve, monkeypatch):
    async def fail(visit):
        await visit.session.get(visit.site.seeds[0].url)
        raise ValueError

    monkeypatch.setattr(Visit, "run", fail)
    servers = [serve(site({"/": "Hello"})) for _ in range(4)]
    settings = {"CLOSESPIDER_ERRORCOUNT": 2, "FORMHUNTER_CONCURRENT_SITES": 1}
    with pytest.raises(AssertionError, match="ValueError"):  # `crawl` allows no such error
        await crawl(*servers, settings=settings)
    assert [bool(paths(server)) for server in servers] == [True, True, False, False]
