"""Broken sites of every kind in one crawl, beside healthy ones."""

import gzip
import json
import logging
from contextlib import ExitStack
from random import Random

from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from formhunter.net import memory
from formhunter.net.session import MAX_COOKIES
from tests.crawl.broken import OK, dripping, endless, packed, raw_site, reset, whole
from tests.running import crawl
from tests.sites import catalogue, links, paths, redirect, search_form, site

BOMB = b" " * 9_000_000
HOME = whole(search_form().encode())
CROWDED_TAG = "<p " + " ".join(f"a{n}='>'" for n in range(20_000)) + ">"
FAULTS = [
    ("too_large", endless(OK + b"\r\n", b"a" * 65_536)),
    ("too_large", endless(OK, b"X-Again: and again\r\n" * 500)),
    ("too_large", endless(b"", b"HTTP/1.1 100 Continue\r\n\r\n" * 500)),
    ("too_large", packed(BOMB, "deflate", "gzip")),
    ("connection_lost", reset),
    ("past_limit", packed(b"<p>", *["gzip"] * 4)),
    ("past_limit", whole(b"<p>", b"Set-Cookie: a=1\r\n" * 600)),
    ("past_limit", whole(b"<p>" * 400_000)),
    ("past_limit", whole(CROWDED_TAG.encode())),
    ("not_a_page", whole(Random(1).randbytes(5_000).replace(b"\0", b"a"))),
]


def calendar(request):
    month = int(request.query.get("month", 0))
    return links(f"/?month={month + 1}", f"/?month={month - 1}")


@ensureDeferred
async def test_each_broken_site_gets_its_cause_and_healthy_ones_come_out_right(serve):
    sitemap_bomb = {
        "/robots.txt": Response("Sitemap: /map.gz"),
        "/map.gz": Response(gzip.compress(BOMB)),
    }
    bogus_charset = Response(search_form(), headers={"Content-Type": "text/html; charset=hex"})
    long_home = search_form() + "<br>" * 61_000
    healthy = [
        serve(catalogue(p)) for p in ({}, sitemap_bomb, {"/": bogus_charset}, {"/": long_home})
    ]
    selects = f"<form><select>{'<option>1' * 1_000_000}"
    sites = {
        serve(site({"*": redirect("/")})).url: "redirect_loop",
        serve(site({"/": Response("Slow down", 429)})).url: "rate_limited",
        serve(site({"/": selects})).url: "too_large",
        serve(site({"/": calendar})).url: None,
        **{server.url: None for server in healthy},
    }
    forms = {server.url: ("deep_web", None) for server in healthy}
    for huge in ("<br>" * 61_000, json.dumps({"results": [1] * 201_000})):
        url = serve(catalogue({"/search": huge})).url
        sites[url], forms[url] = None, ("unverified", "past_limit")
    with ExitStack() as stack:
        for reason, answer in FAULTS:
            sites[stack.enter_context(raw_site({"/": answer}))] = reason
            url = stack.enter_context(raw_site({"/": HOME, "/search": answer}))
            sites[url], forms[url] = None, ("unverified", reason)
        for reason, answer in FAULTS[:2]:
            sites[stack.enter_context(raw_site({"/": HOME, "/robots.txt": answer}))] = reason
        result = await crawl(*sites, browser="never", settings={"RETRY_TIMES": 0})
    assert {f"http://{report.site}": report.reason for report in result.reports} == sites
    found = {
        f"http://{line['site']}": (line["verdict"], None if line["recipe"] else line["reason"])
        for line in result.lines
    }
    assert found == forms


@ensureDeferred
async def test_dripping_answers_run_out_of_time():
    """Apart from the others, which a short time limit would cut off on a busy machine."""
    drips = [{"/": dripping(OK)}, {"/": dripping(OK + b"\r\n")}, {"/robots.txt": dripping(OK)}]
    with ExitStack() as stack:
        urls = [stack.enter_context(raw_site(answers)) for answers in drips]
        result = await crawl(*urls, settings={"DOWNLOAD_TIMEOUT": 1, "RETRY_TIMES": 0})
    assert [report.reason for report in result.reports] == ["timeout"] * 3


@ensureDeferred
async def test_a_home_page_past_a_limit_is_named_though_other_pages_are_read(serve, caplog):
    pages = {"/": links("/good") + search_form() * 1_001, "/good": search_form()}
    result = await crawl(serve(catalogue(pages)))
    (warning,) = [each.getMessage() for each in caplog.records if each.levelno >= logging.WARNING]
    assert "1,000 forms on a page (past_limit)" in warning
    assert result.only()["verdict"] == "deep_web"


@ensureDeferred
async def test_large_pages_wait_for_room_and_none_is_lost(serve, monkeypatch):
    monkeypatch.setattr(memory, "CAPACITY", memory.MAX_SHARE // 4)
    home = search_form() + f"<!--{' ' * 5_000_000}-->"
    servers = [serve(catalogue({"/": home})) for _ in range(3)]
    result = await crawl(*servers)
    assert [line["verdict"] for line in result.lines] == ["deep_web"] * 3
    assert max(paths(server).count("/") for server in servers) == 2


@ensureDeferred
async def test_a_site_cannot_pile_up_cookies(serve):
    server = serve(catalogue())
    cookies = b"".join(b"Set-Cookie: c%d=1\r\n" % number for number in range(400))
    with raw_site({"/": whole(search_form(f"{server.url}/search").encode(), cookies)}) as url:
        await crawl(url)
    assert len(server.requests[-1].cookies) == MAX_COOKIES


@ensureDeferred
async def test_a_corrupt_sitemap_is_only_missing_evidence(serve):
    corrupt = gzip.compress(b"<urlset>")[:10] + b"\xff" * 20
    server = serve(catalogue({"/robots.txt": "Sitemap: /map.gz", "/map.gz": Response(corrupt)}))
    assert (await crawl(server)).only()["verdict"] == "deep_web"
    assert "/map.gz" in paths(server)
