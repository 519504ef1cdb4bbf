import asyncio
import time
from datetime import UTC, datetime
from email.utils import formatdate
from itertools import pairwise

import pytest
from pytest_twisted import ensureDeferred
from scrapy import Request, signals

from formhunter.demo.server import Response
from formhunter.middlewares.politeness import retry_after
from formhunter.net.addresses import AllowedHosts
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from tests.net.browser.driving import drive
from tests.running import crawl
from tests.sites import book_results, catalogue, links, paths, redirect, search_form, site

CAPTCHA = '<title>Are you a robot?</title><div class="g-recaptcha" data-sitekey="k"></div>'


def robots(text, status=200):
    return {"/robots.txt": Response(text, status, {"Content-Type": "text/plain"})}


def gaps(requests):
    return [later.time - earlier.time for earlier, later in pairwise(requests)]


@pytest.mark.parametrize(("agent", "encoding"), [("*", "utf-8-sig"), ("formhunter", "utf-16")])
@ensureDeferred
async def test_robots_txt_binds_pages_and_probes(serve, agent, encoding):
    rules = robots(f"User-agent: {agent}\nDisallow: /private\nDisallow: /search".encode(encoding))
    server = serve(catalogue({"/": search_form() + links("/private"), **rules}))
    line = (await crawl(server)).only()
    assert (line["verdict"], line["reason"]) == ("unverified", "robots_txt")
    assert paths(server) == ["/"]


@pytest.mark.parametrize(
    ("status", "reason"), [(404, None), (500, "robots_txt"), (503, "robots_txt")]
)
@ensureDeferred
async def test_a_robots_txt_that_fails_forbids(serve, status, reason):
    server = serve(site({"/": "Hello", **robots("", status)}))
    assert (await crawl(server)).report.reason == reason
    assert paths(server) == ([] if reason else ["/"])


@ensureDeferred
async def test_crawl_delay(serve):
    server = serve(catalogue(robots("User-agent: *\nCrawl-delay: 0.3")))
    await crawl(server)
    assert server.requests[-1].time - server.requests[0].time > 0.25 * len(paths(server)) > 1


async def pauses(*urls, forget=False, allowed_hosts=AllowedHosts(loopback_only=True), **settings):  # noqa: B008
    """The least pause in force before and after each request, with a session for each address."""
    found = []

    async def steps(first):
        crawler = first.crawler
        slots = crawler.engine.downloader.slots

        def note(request):
            slot = slots[request.meta["download_slot"]]
            found.append(slot.delay * (1 - slot.jitter))

        crawler.signals.connect(note, signals.request_reached_downloader)
        crawler.signals.connect(note, signals.request_left_downloader)
        for url in urls:
            with Session(crawler, allowed_hosts) as session:
                await session.get(url)
            if forget:
                slots.clear()

    await drive(steps, allowed_hosts, **settings)
    return found


@pytest.mark.parametrize("forget", [False, True])
@pytest.mark.parametrize("key", ["127.0.0.1", "127.0.0.1:{port}"])
@pytest.mark.parametrize(
    ("general", "own", "asked"), [(0.03, 0.01, 0.02), (0, 0.03, 0.01), (0.01, 0.02, 0.03)]
)
@ensureDeferred
async def test_the_longest_delay_holds(serve, general, own, asked, key, forget):
    server = serve(site({"/": "Hello", **robots(f"User-agent: *\nCrawl-delay: {asked}")}))
    settings = {"DOWNLOAD_SLOTS": {key.format(port=server.port): {"delay": own}}}
    settings |= {"DOWNLOAD_DELAY": general} if general else {}
    found = await pauses(server.url, server.url, forget=forget, **settings)
    assert found == [max(general, own)] * 2 + [0.03] * 6


@ensureDeferred
async def test_a_named_host_keeps_its_own_delay(serve, names):
    names["shelf.test"] = "127.0.0.1"
    url = f"http://shelf.test:{serve(site({'/': 'Hello'})).port}"
    settings = {"DOWNLOAD_DELAY": 0.01, "DOWNLOAD_SLOTS": {"Shelf.test": {"delay": 0.03}}}
    assert (
        await pauses(url, allowed_hosts=AllowedHosts.of_seeds(["shelf.test"]), **settings)
        == [0.03] * 4
    )


@ensureDeferred
async def test_another_origin_of_the_host_does_not_lift_its_crawl_delay(serve, names):
    names["shelf.test"] = "127.0.0.1"
    slow = serve(site({"/": "Hello", **robots("User-agent: *\nCrawl-delay: 0.03")}))
    urls = [f"http://shelf.test:{each.port}" for each in (slow, serve(site({"/": "Hello"})))]
    found = await pauses(
        *urls, allowed_hosts=AllowedHosts.of_seeds(["shelf.test"]), DOWNLOAD_DELAY=0
    )
    assert found[2:] == [0.03] * 6


@pytest.mark.parametrize(
    "settings",
    [
        {"AUTOTHROTTLE_ENABLED": True, "AUTOTHROTTLE_START_DELAY": 0, "DOWNLOAD_DELAY": 0},
        {"DOWNLOAD_DELAY_JITTER": 0.5},
    ],
    ids=["AutoThrottle", "jitter"],
)
@ensureDeferred
async def test_nothing_shortens_a_crawl_delay(serve, settings):
    server = serve(site({"/": "Hello", **robots("User-agent: *\nCrawl-delay: 0.1")}))
    assert min((await pauses(server.url, **settings))[2:]) >= 0.1


@ensureDeferred
async def test_a_later_retry_after_does_not_shorten_an_earlier_one(serve):
    waits = iter(["3600", "0"])
    server = serve(site({"*": lambda _: Response("Busy", 503, {"Retry-After": next(waits)})}))

    async def steps(session):
        both = (session.get(f"{server.url}/{name}") for name in "ab")
        await asyncio.gather(*both, return_exceptions=True)
        refused = pytest.raises(FetchError, match="asks us to wait")
        with Session(session.crawler, session.allowed_hosts) as other, refused:
            await other.get(server.url)

    await drive(steps, ROBOTSTXT_OBEY=False, RETRY_TIMES=0)
    assert len(server.requests) <= 2


@ensureDeferred
async def test_a_crawl_delay_past_the_limit_ends_the_visit(serve):
    server = serve(catalogue(robots("User-agent: *\nCrawl-delay: 86400")))
    assert (await crawl(server)).report.reason == "crawl_delay"
    assert not paths(server)


@pytest.mark.parametrize("status", [429, 503])
@ensureDeferred
async def test_retry_after(serve, status):
    answers = iter([Response("Busy", status, {"Retry-After": "1"})])
    server = serve(site({"/": lambda _: next(answers, "Hello")}))
    assert (await crawl(server)).report.pages == 1
    assert gaps(server.requests)[-1] >= 1


@ensureDeferred
async def test_a_long_retry_after_ends_the_visit(serve):
    busy = Response("Busy", 429, {"Retry-After": "3600"})
    server = serve(catalogue({"/": search_form() + links("/a"), "/search": busy}))
    result = await crawl(server)
    assert (result.only()["verdict"], result.only()["reason"]) == ("unverified", "rate_limited")
    assert paths(server) == ["/", "/search"]


def test_retry_after_header():
    assert retry_after(b" 120 ") == 120
    assert 500 < retry_after(formatdate(time.time() + 600, usegmt=True).encode()) <= 600
    assert retry_after(b"Mon, 01 Jan 2001 00:00:00 GMT") == 0
    assert [retry_after(bad) for bad in (None, b"soon", b"-5", b"\xb2")] == [None] * 4


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs to set the time zone")
@pytest.mark.parametrize("zone", ["EAST-9", "WEST8"])
@pytest.mark.parametrize(
    "date",
    [
        "Sat, 06 Nov 2060 08:49:37 GMT",
        "Saturday, 06-Nov-60 08:49:37 GMT",
        "Sat Nov  6 08:49:37 2060",
        "Sat, 06 Nov 2060 08:49:37 -0000",
        "Sat, 06 Nov 2060 10:49:37 +0200",
    ],
)
def test_a_retry_after_date_is_not_local_time(monkeypatch, zone, date):
    due = datetime(2060, 11, 6, 8, 49, 37, tzinfo=UTC).timestamp()
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", zone)
            time.tzset()
            assert retry_after(date.encode()) == pytest.approx(due - time.time(), abs=600)
    finally:
        time.tzset()


@pytest.mark.parametrize("status", [200, 403, 429, 503])
@ensureDeferred
async def test_a_captcha_is_blocked_and_the_site_is_left(serve, status):
    home = search_form() + search_form("/other") + links("/a")
    server = serve(catalogue({"/": home, "/search": Response(CAPTCHA, status)}))
    result = await crawl(server)
    assert [(line["verdict"], line["reason"]) for line in result.lines] == [
        ("unverified", "blocked")
    ] * 2
    assert paths(server) == ["/", "/search"]
    assert result.report.reason == "blocked"


@ensureDeferred
async def test_one_request_at_a_time_even_when_sites_share_a_target(serve):
    busy, overlaps = [], []

    def slow(request):
        overlaps.append(len(busy))
        busy.append(request)
        time.sleep(0.05)
        busy.remove(request)
        return book_results(request)

    target = serve(site({"/search": slow}))
    await crawl(*(serve(site({"/": search_form(f"{target.url}/search")})) for _ in range(3)))
    assert len(overlaps) >= 9
    assert set(overlaps) == {0}


@ensureDeferred
async def test_a_public_host_gets_a_second_between_requests(serve, names):
    server = serve(site({"/": links("/a"), "/a": "Hello"}))
    names["books.example.org"] = "127.0.0.1"
    settings = {"FORMHUNTER_PRIVATE_HOSTS": "books.example.org"}
    await crawl(f"http://books.example.org:{server.port}", settings=settings)
    assert paths(server) == ["/", "/a"]
    assert server.requests[-1].time - server.requests[0].time > 1.7


@ensureDeferred
async def test_the_user_agent_is_honest(serve):
    server = serve(catalogue())
    await crawl(server)
    (agent,) = {request.headers["User-Agent"] for request in server.requests}
    assert agent.startswith("FormHunter/")


@pytest.fixture
def short_waits(monkeypatch):
    for module in ("politeness", "walls"):
        monkeypatch.setattr(f"formhunter.middlewares.{module}.LEAST_WAIT", 0.01)


@pytest.mark.parametrize("path", ["/found", "/robots.txt"])
@ensureDeferred
async def test_only_the_hop_that_met_a_429_is_sent_again(serve, short_waits, path):
    answers = iter([Response("Busy", 429, {"Retry-After": "0.01"})] * 3)
    pages = {"/search": redirect("/found", 303), "/found": "Hello"}
    server = serve(site(pages | {path: lambda _: next(answers, "Hello")}))

    async def steps(session):
        session.waits_until = time.monotonic() + 60
        assert (await session.send(Request(f"{server.url}/search", method="POST"))).status == 200

    await drive(steps)
    asked = [request.path for request in server.requests]
    assert (asked.count("/search"), asked.count(path)) == (1, 4)


@pytest.mark.parametrize(
    ("path", "wait", "sent"), [("/", 0.01, 5), ("/", 90, 1), ("/robots.txt", 90, 1)]
)
@ensureDeferred
async def test_a_refusal_keeps_its_wait_and_ends_the_asking(serve, short_waits, path, wait, sent):
    server = serve(site({path: Response("Busy", 429, {"Retry-After": str(wait)})}))

    async def steps(session):
        session.waits_until = time.monotonic() + 60
        for _ in range(2):
            with pytest.raises(FetchError) as refusal:
                await session.get(server.url)
            assert (refusal.value.reason, refusal.value.retry_after) == ("rate_limited", wait)

    await drive(steps)
    assert [request.path for request in server.requests].count(path) == sent


@ensureDeferred
async def test_a_429_that_a_project_does_not_retry_ends_the_visit(serve):
    server = serve(site({"/": Response("Busy", 429)}))
    result = await crawl(server, settings={"RETRY_HTTP_CODES": [503]})
    assert (result.report.reason, paths(server)) == ("rate_limited", ["/"])
