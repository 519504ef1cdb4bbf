import asyncio
import time

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from formhunter.net.failures import FetchError
from formhunter.net.robots import RobotsRules
from tests.net.browser.driving import drive
from tests.running import crawl
from tests.sites import catalogue, links, paths, site

NO_A = "User-agent: *\nDisallow: /a"
NO_B = "User-agent: *\nDisallow: /b"
DOWN = Response("", 503)
BROKEN_OFF = Response("", 200, {"Content-Length": "9", "Connection": "close"})


@pytest.mark.parametrize(
    ("line", "is_ours"),
    [
        ("User-agent: FormHunter", True),
        ("user-agent:FORMHUNTER # them", True),
        ("User-agent: FormHunter/0.1.0", True),
        ("User-agent: FormHunter/9 (finds forms)", True),
        ("User-agent: FormHunter*", True),
        ("User-agent: *FormHunter*", True),
        ("  User agent FormHunter/1", True),
        ("Useragent : FormHunter", True),
        ("User-agent: Form", False),
        ("User-agent: Form*", False),
        ("User-agent: Hunter", False),
        ("User-agent: FormHunter2", False),
        ("User-agent: FormHunter-News", False),
        ("User-agent: *bot", False),
        ("User-agent:", False),
    ],
)
def test_the_product_token_is_matched_whole(line, is_ours):
    text = f"{line}\nDisallow: /a\nCrawl-delay: 7\n\nUser-agent: *\nDisallow: /b\nCrawl-delay: 3"
    rules = RobotsRules.parse(text, "FormHunter")
    assert (rules.allows("/a"), rules.allows("/b")) == (not is_ours, is_ours)
    assert rules.crawl_delay == (7 if is_ours else 3)


@pytest.mark.parametrize(
    "agent", ["Shelver", "Shelver/2 (obeys robots.txt)", "Mozilla/5.0 (compatible; Shelver/2)"]
)
def test_the_user_s_own_agent(agent):
    text = "User-agent: obeys\nDisallow: /a\nUser-agent: shelver\nDisallow: /b"
    rules = RobotsRules.parse(text, agent)
    assert (rules.allows("/a"), rules.allows("/b")) == (True, False)


@pytest.mark.parametrize(
    ("text", "forbidden", "delay"),
    [
        ("Disallow: /a\nUser-agent: *\nDisallow: /b", "b", 0),
        ("User-agent: FormHunter\nDisallow:\nUser-agent: *\nDisallow: /\nCrawl-delay: 9", "", 0),
        ("User-agent: *\nDisallow: /\nUser-agent: FormHunter", "", 0),
        ("User-agent: *\nCrawl-delay: 2\nUser-agent: Other\nDisallow: /", "", 2),
        ("User-agent: FormHunter\nNote: x\nSitemap: /m\n\nUser-agent: B\nDisallow: /a", "a", 0),
        ("User-agent: *\rDissallow /a\rDiasllow: /b\rDisalow: /c\rCrawl delay 2", "abc", 2),
        ("User-agent: *\nCrawl-delay: 4\nCrawl-delay: nan\nCrawl-delay: 1", "", 4),
        (
            "User-agent: FormHunter/1\nDisallow: /a\nCrawl-delay: 5\n"
            "User-agent: *\nDisallow: /b\nCrawl-delay: 9\n"
            "User-agent: Other\nUser-agent: formhunter\nDisallow: /c\nCrawl-delay: 2",
            "ac",
            5,
        ),
    ],
)
def test_groups(text, forbidden, delay):
    rules = RobotsRules.parse(text, "FormHunter")
    assert "".join(name for name in "abc" if not rules.allows(f"/{name}")) == forbidden
    assert rules.crawl_delay == delay


def test_sitemaps_belong_to_no_group():
    text = "Sitemap: /a\nUser-agent: Other\nDisallow: /\nSitemap: /b"
    assert RobotsRules.parse(text, "FormHunter").sitemaps == ("/a", "/b")


@pytest.mark.parametrize(
    ("text", "reason", "read"),
    [
        ("User-agent: FormHunter/0.1.0\nDisallow: /", "robots_txt", []),
        ("User-agent: FormHunter/0.1.0\nCrawl-delay: 86400", "crawl_delay", []),
        ("User-agent: Form\nDisallow: /\nCrawl-delay: 86400", None, ["/", "/a"]),
        ("User-agent: Form\nAllow: /\nUser-agent: *\nDisallow: /a", None, ["/"]),
    ],
)
@ensureDeferred
async def test_a_crawl_obeys_its_own_group(serve, text, reason, read):
    server = serve(site({"/robots.txt": text, "/": links("/a"), "/a": "Hello"}))
    assert ((await crawl(server)).report.reason, paths(server)) == (reason, read)


async def refusal(session, url):
    try:
        await session.get(url)
    except FetchError as error:
        return error.reason
    return None


@pytest.mark.parametrize(
    ("first", "later", "reasons"),
    [
        (NO_A, NO_B, [None, "robots_txt"]),
        (NO_A, Response("", 404), [None, None]),
        (NO_A, DOWN, ["robots_txt", None]),
        (NO_A, BROKEN_OFF, ["robots_txt", None]),
        (NO_A, "#" * 2000, ["too_large", "too_large"]),
        (NO_A, "User-agent: *\nCrawl-delay: 86400", ["crawl_delay", "crawl_delay"]),
        (DOWN, DOWN, ["robots_txt", "robots_txt"]),
        (DOWN, NO_B, [None, "robots_txt"]),
    ],
    ids=["changed", "gone", "down", "broken off", "too large", "delay", "still down", "back"],
)
@ensureDeferred
async def test_an_old_robots_txt_is_read_again(serve, first, later, reasons):
    pages = {"/robots.txt": first, "*": "Hello"}
    server = serve(site(pages))

    async def steps(session):
        assert await refusal(session, f"{server.url}/a") == "robots_txt"
        pages["/robots.txt"] = later
        assert [await refusal(session, f"{server.url}/{name}") for name in "ab"] == reasons

    await drive(steps, FORMHUNTER_ROBOTS_MAX_AGE=0, DOWNLOAD_MAXSIZE=1000)


@pytest.mark.parametrize(("answer", "minutes"), [(NO_A, 24 * 60), (DOWN, 10)])
@ensureDeferred
async def test_a_reading_is_shared_and_kept_for_a_day_unless_it_fails(serve, answer, minutes):
    server = serve(site({"/robots.txt": answer, "*": "Hello"}))

    async def steps(session):
        start = time.time()
        for _ in range(2):
            await asyncio.gather(*(refusal(session, f"{server.url}/{name}") for name in "bc"))
        assert start <= (await session.robots[server.url]).expires - minutes * 60 <= time.time()

    await drive(steps, RETRY_TIMES=0)
    assert len(server.requests) - len(paths(server)) == 1


@ensureDeferred
async def test_a_harvest_stops_when_robots_txt_comes_to_forbid_it(serve):
    def robots(_):
        return "User-agent: *\nDisallow: /" if len(paths(server)) >= last_allowed else ""

    last_allowed = 1000
    server = serve(catalogue({"/robots.txt": robots}))
    source = (await crawl(server)).only()["id"]
    last_allowed = len(paths(server)) + 2
    await crawl(spider="harvest", source=source, settings={"FORMHUNTER_ROBOTS_MAX_AGE": 0})
    assert len(paths(server)) == last_allowed
