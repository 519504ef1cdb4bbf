"""Faults of this machine, which are never blamed on a site."""

import asyncio
import errno
import resource
from contextlib import contextmanager, nullcontext

import pytest
from pytest_twisted import ensureDeferred
from scrapy import Request
from scrapy.utils.defer import deferred_from_coro
from twisted.internet import tcp

from formhunter.api import AsyncClient, FetchError
from formhunter.catalog import Catalog
from formhunter.net.addresses import AllowedHosts
from formhunter.net.failures import LocalFaultError
from tests.net.browser.driving import drive
from tests.running import crawl, formhunter, read_feed
from tests.sites import LOGIN_FORM, catalogue, site

# No interface has this address, so each socket fails with EADDRNOTAVAIL before it connects.
NO_PORTS = {"DOWNLOAD_BIND_ADDRESS": "192.0.2.1", "FORMHUNTER_OUTAGE_WAIT": 0}


@contextmanager
def no_files():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_sites_take_turns_under_a_hard_limit_on_open_files(serve):
    port = serve(site({"/": LOGIN_FORM})).port
    seeds = ",".join(f"http://site{number}.localhost:{port}/" for number in range(70))
    done = formhunter(
        *("crawl", "forms", "-a", f"seeds={seeds}", "-a", "browser=never", "-o", "forms.jsonl"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48)),
    )
    assert done.returncode == 0, done.stderr
    assert len(read_feed("forms.jsonl")) == 70, done.stderr
    assert "ulimit -n" in done.stderr


@pytest.mark.parametrize("host", ["127.0.0.1", "shelf.test"])
@ensureDeferred
async def test_a_request_waits_for_a_file(serve, names, host):
    server = serve(site({"/": "Hello"}))

    async def steps(session):
        await session.get(f"http://warm.localhost:{server.port}")  # imports need files too
        with no_files():
            getting = asyncio.ensure_future(session.get(f"http://{host}:{server.port}"))
            await asyncio.sleep(0.3)
        names[host] = "127.0.0.1"  # without a file, a resolver says that there is no such name
        assert (await getting).status == 200
        assert session.requests == 2

    hosts = AllowedHosts.of_seeds([host, "warm.localhost"])
    await drive(steps, hosts, ROBOTSTXT_OBEY=False)


@pytest.mark.parametrize(("method", "times"), [("GET", 2), ("POST", 1)])
@ensureDeferred
async def test_only_a_get_is_sent_again_once_it_has_left(serve, monkeypatch, method, times):
    server = serve(site({"/": "Hello"}))
    read = tcp.Client.doRead

    def read_without_memory(connection):
        monkeypatch.setattr(tcp.Client, "doRead", read)
        return OSError(errno.ENOBUFS, "No buffer space available")

    async def steps(session):
        monkeypatch.setattr(tcp.Client, "doRead", read_without_memory)
        request = Request(server.url, method=method, meta={"dont_retry": True})
        with nullcontext() if method == "GET" else pytest.raises(LocalFaultError):
            await session.send(request)

    await drive(steps, AllowedHosts.of_seeds(["127.0.0.1"]), ROBOTSTXT_OBEY=False)
    assert len(server.requests) == times


@ensureDeferred
async def test_a_lasting_fault_is_reported_as_this_machine_s(serve):
    server = serve(catalogue())
    source = (await crawl(server)).only()["id"]
    with Catalog("output/catalog.db") as catalog:
        before = catalog.sources()
        assert (await crawl(server, settings=NO_PORTS)).report.reason == "local_fault"
        recheck = await crawl(spider="recheck", settings=NO_PORTS)
        assert (recheck.lines, recheck.stats["formhunter/recheck/sites_skipped"]) == ([], 1)
        for spider in ("harvest", "sync"):
            result = await crawl(spider=spider, source=source, settings=NO_PORTS)
            assert result.stats[f"formhunter/{spider}/reason"] == "local_fault"
        assert catalog.sources() == before


@pytest.mark.parametrize(
    ("wait", "end"), [(0, ("failed", "local_fault")), (60, ("not_reached", "not_reached"))]
)
@ensureDeferred
async def test_a_search_does_not_blame_its_sources(serve, wait, end):
    source = (await crawl(serve(catalogue()))).only()["id"]

    async def search():
        settings = NO_PORTS | {"FORMHUNTER_OUTAGE_WAIT": wait}
        async with AsyncClient(settings=settings) as client:
            (outcome,) = (
                await client.search("sea", topic="Book", deadline=1 if wait else 60)
            ).outcomes
            assert (outcome.status, outcome.reason) == end
            if not wait:
                with pytest.raises(FetchError, match="this machine's"):
                    await anext(client.pages(source, "sea"))

    await deferred_from_coro(search())
