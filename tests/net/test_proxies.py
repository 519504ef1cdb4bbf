"""The proxies that the environment names."""

import os
import socket
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred

from formhunter.catalog.opening import open_catalog
from formhunter.net.addresses import AllowedHosts
from tests.net.browser.driving import drive
from tests.net.wires import outcome, tunnel
from tests.running import crawl, formhunter
from tests.sites import catalogue, paths, redirect, search_form, site

HOSTS = AllowedHosts(frozenset({"127.0.0.1", "own.example.org"}))


@pytest.fixture(autouse=True)
def no_proxies(names, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(("no_proxy", "notices"), [("", 1), ("127.0.0.1", 0)])
@ensureDeferred
async def test_a_local_host_passes_the_proxy_and_the_log_says_so_once(
    serve, monkeypatch, caplog, no_proxy, notices
):
    server, proxy = serve(site({"/": "Hello"})), serve(site({}))
    monkeypatch.setenv("http_proxy", f"http://me:hunter2@127.0.0.1:{proxy.port}")
    monkeypatch.setenv("no_proxy", no_proxy)

    async def steps(session):
        assert await outcome(session, server.url) == 200

    await drive(steps)
    assert not proxy.requests
    assert caplog.text.count("http_proxy is not used for 127.0.0.1") == notices


def test_a_command_says_so_too(serve):
    server, proxy = serve(catalogue()), serve(site({}))
    done = formhunter("inspect", server.url, env={"http_proxy": proxy.url})
    assert (done.returncode, done.stderr.count("http_proxy is not used")) == (0, 1)


@ensureDeferred
async def test_each_hop_of_a_redirect_has_its_own_proxy_or_none(serve, names, monkeypatch):
    server = serve(site({"/": redirect("http://shop.example.org/"), "/end": "Hello"}))
    proxy = serve(lambda _: redirect(f"http://own.example.org:{server.port}/end"))
    names["own.example.org"] = "127.0.0.1"
    monkeypatch.setenv("http_proxy", f"http://me:hunter2@127.0.0.1:{proxy.port}")
    monkeypatch.setenv("no_proxy", "own.example.org")

    async def steps(session):
        assert await outcome(session, server.url) == 200

    await drive(steps, HOSTS, ROBOTSTXT_OBEY=False)
    assert [each.target for each in proxy.requests] == ["http://shop.example.org/"]
    assert paths(server) == ["/", "/end"]
    assert not any(each.headers["Proxy-Authorization"] for each in server.requests)


@pytest.mark.parametrize(
    ("scheme", "status", "reason"),
    [
        ("http", 407, "proxy_failed"),
        ("http", None, "proxy_failed"),
        ("https", 407, "proxy_failed"),
        ("https", 403, "proxy_failed"),
        ("https", None, "proxy_failed"),
        ("https", 502, "connection_lost"),
    ],
)
@ensureDeferred
async def test_what_a_proxy_says_is_not_taken_for_the_sites_answer(
    monkeypatch, scheme, status, reason
):
    async def steps(session):
        assert await outcome(session, f"{scheme}://shop.example.org/") == reason

    with tunnel(status=status) as proxy:
        monkeypatch.setenv(f"{scheme}_proxy", f"http://{proxy.address}")
        await drive(steps, HOSTS, DOWNLOAD_DELAY=0, DOWNLOAD_TIMEOUT=0.5)
    assert len(proxy.heads) == 2  # it is tried again


@pytest.mark.parametrize("scheme", ["http", "https"])
@ensureDeferred
async def test_a_proxy_that_is_down_is_not_blamed_on_the_site(monkeypatch, scheme):
    async def steps(session):
        assert await outcome(session, f"{scheme}://shop.example.org/") == "proxy_failed"

    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(f"{scheme}_proxy", f"http://127.0.0.1:{closed.getsockname()[1]}")
        await drive(steps, HOSTS, DOWNLOAD_DELAY=0)


@ensureDeferred
async def test_a_source_stays_active_while_its_proxy_fails(serve, caplog):
    server = serve(catalogue())
    await crawl(server, browser="never")
    settings = {"FORMHUNTER_SITES": "sites.toml"}
    with tunnel(status=407) as proxy:
        Path("sites.toml").write_text(f'["{server.url}"]\nproxy = "{proxy.address}"')
        assert (await crawl(server, settings=settings)).report.reason == "proxy_failed"
        recheck = await crawl(spider="recheck", settings=settings)
    assert recheck.stats["formhunter/recheck/sites_skipped"] == 1
    assert "the proxy wants a valid user name and password" in caplog.text
    with open_catalog(recheck.settings) as catalog:
        assert [source.status for source in catalog.sources()] == ["active"]


@ensureDeferred
async def test_a_crawl_leaves_a_source_active_if_only_its_queries_meet_the_proxy(serve):
    target = f"http://localhost:{serve(catalogue()).port}"
    server = serve(site({"/": search_form(f"{target}/search")}))
    assert (await crawl(server, browser="never")).only(verdict="deep_web")
    with tunnel(status=407) as proxy:
        Path("sites.toml").write_text(f'["{target}"]\nproxy = "{proxy.address}"')
        result = await crawl(server, browser="never", settings={"FORMHUNTER_SITES": "sites.toml"})
    assert result.only()["reason"] == "proxy_failed"
    with open_catalog(result.settings) as catalog:
        assert [source.status for source in catalog.sources()] == ["active"]
