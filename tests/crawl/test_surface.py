"""Rule 5: the crawl's links, sitemaps and a CDX server."""

import gzip
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred

from formhunter.crawl import surface
from formhunter.demo.server import Response
from formhunter.results.weights import WEIGHTS
from tests.running import crawl, free_port
from tests.sites import book_results, links, paths, redirect, search_form, site

BOOKS = [f"/book/{number}" for number in range(5)]
WRITE_WARC = """
import io, sys
from warcio import StatusAndHeaders, WARCWriter
with open(sys.argv[1], "wb") as file:
    writer = WARCWriter(file, gzip=True)
    for url in sys.argv[2:]:
        head = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], protocol="HTTP/1.1")
        body = io.BytesIO(b"A page")
        writer.write_record(writer.create_warc_record(url, "response", body, http_headers=head))
"""


@pytest.fixture
def library(serve):
    """Starts a catalogue whose hits are always at the addresses `BOOKS`."""

    def search(request):
        return book_results(request).replace(f"/book/{request.query['q']}", "/book/")

    return lambda pages=(): serve(site({"/": search_form(), "/search": search, **dict(pages)}))


@pytest.fixture
def archive(tmp_path):
    """Starts pywb with a capture of each address, and gives its CDX endpoint."""
    wayback = shutil.which(os.environ.get("PYWB_WAYBACK", "wayback"))
    if wayback is None:
        pytest.skip("needs pywb: put its `wayback` on PATH or name it in PYWB_WAYBACK")
    tools, port, servers = Path(wayback).resolve().parent, free_port(), []

    def start(urls):
        for tool, *arguments in [
            ("python", "-c", WRITE_WARC, "pages.warc.gz", *urls),
            ("wb-manager", "init", "web"),
            ("wb-manager", "add", "web", "pages.warc.gz"),
        ]:
            subprocess.run([tools / tool, *arguments], cwd=tmp_path, check=True)
        servers.append(
            subprocess.Popen([wayback, "-b", "127.0.0.1", "-p", str(port)], cwd=tmp_path)
        )
        while servers[0].poll() is None:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    return f"http://127.0.0.1:{port}/web/cdx"
            time.sleep(0.1)
        pytest.fail("pywb did not start")

    yield start
    for server in servers:
        server.kill()
        server.wait()


async def missing(server, cdx_url=None, failures=0):
    result = await crawl(server, limit=1, settings={"FORMHUNTER_CDX_URL": cdx_url})
    assert result.stats.get("formhunter/cdx_failures", 0) == failures
    rule = result.only(verdict="deep_web")["evidence"]["rules"]["5_not_in_surface_index"]
    assert rule["holds"] == (rule["missing"] > 2)
    return rule["missing"]


def address(server, path):
    return server.url.rstrip("/") + path


def sitemap(urls, root="urlset", entry="url"):
    return f"<{root}>{''.join(f'<{entry}><loc>{url}</loc></{entry}>' for url in urls)}</{root}>"


@ensureDeferred
async def test_linked_records_need_no_sitemap(library):
    server = library({"/": search_form() + links(*BOOKS)})
    assert await missing(server) == 0
    assert "/sitemap.xml" not in paths(server)


@ensureDeferred
async def test_a_sitemap_is_guessed_only_if_it_could_change_the_verdict(library, monkeypatch):
    server = library({"/sitemap.xml": lambda _: sitemap(address(server, p) for p in BOOKS[:1])})
    assert await missing(server) == 5
    assert "/sitemap.xml" not in paths(server)
    monkeypatch.setitem(WEIGHTS, "on_surface", -100)
    assert await missing(server) == 4


@ensureDeferred
async def test_an_index_of_packed_sitemaps_named_in_robots_txt(library):
    def packed(_):
        return Response(gzip.compress(sitemap(address(server, p) for p in BOOKS).encode()))

    server = library(
        {
            "/robots.txt": lambda _: f"Sitemap: {address(server, '/all.xml')}",
            "/all.xml": lambda _: sitemap([address(server, "/1.gz")], "sitemapindex", "sitemap"),
            "/1.gz": packed,
        }
    )
    assert await missing(server) == 0


@pytest.mark.parametrize("body", ["", "<html>Hello", b"\x1f\x8b\x08broken"])
@ensureDeferred
async def test_a_broken_sitemap_is_missing_evidence(library, body):
    server = library(
        {"/robots.txt": lambda _: f"Sitemap: {address(server, '/map')}", "/map": Response(body)}
    )
    assert await missing(server) == 5
    assert "/map" in paths(server)


@ensureDeferred
async def test_a_real_cdx_server(library, archive, monkeypatch):
    archived, hidden = library(), library()
    others = [address(server, f"/book/0{n}") for server in (archived, hidden) for n in range(4)]
    endpoint = archive([*(address(archived, path) for path in BOOKS[:4]), *others])
    assert await missing(archived, endpoint) == 1
    assert await missing(hidden, endpoint) == 5
    assert await missing(library(), endpoint) == 5
    monkeypatch.setattr(surface, "MAX_CAPTURES", 3)
    assert await missing(archived, endpoint) == 0
    assert await missing(hidden, endpoint) == 5


@pytest.mark.parametrize("reply", [Response("Busy", 503), redirect("/cdx")])
@ensureDeferred
async def test_a_failing_cdx_server_is_missing_evidence(library, serve, reply):
    index = serve(site({"/cdx": reply}))
    assert await missing(library(), address(index, "/cdx"), failures=1) == 5
    assert reply.status == 302 or paths(index) == ["/cdx"]


@pytest.mark.parametrize("endpoint", ["no address", "https://index.example.org/cdx"])
@ensureDeferred
async def test_a_cdx_server_out_of_reach_is_not_asked(library, names, endpoint):
    assert await missing(library(), endpoint, failures=1) == 5
    assert names.asked == []


@pytest.mark.parametrize(
    ("pages", "reason"),
    [
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "robots_txt"),
        ({}, "http_404"),
        ({"/cdx": '<html><a href="https://archive.example/">Welcome</a>'}, "unreadable"),
        ({"/cdx": Response('{"message": "No Captures found for: x"}', 404)}, None),
        ({"/cdx": "[]"}, None),
    ],
)
@ensureDeferred
async def test_a_failure_of_the_cdx_server_is_said_once(library, serve, caplog, pages, reason):
    settings = {"FORMHUNTER_CDX_URL": address(serve(site(pages)), "/cdx")}
    result = await crawl(library(), library(), limit=1, settings=settings)
    said = [each.getMessage() for each in caplog.records if each.levelname == "WARNING"]
    said = [each for each in said if "FORMHUNTER_CDX_URL" in each]
    assert [reason in each for each in said] == [True] * bool(reason)
    assert result.stats.get(f"formhunter/cdx_failures/{reason}") == (reason and 2)
