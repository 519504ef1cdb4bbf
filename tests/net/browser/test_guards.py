import asyncio
import select
import socket
from itertools import pairwise

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from formhunter.net import browser
from formhunter.net.addresses import AllowedHosts
from formhunter.net.browser import opening, scripts, tab, traffic
from formhunter.net.failures import FetchError
from tests.net.browser.driving import drive, failure, script
from tests.sites import paths, redirect, site

ESCAPES = """
<link rel=prefetch href=OUT/a><link rel=preconnect href=OUT><link rel=stylesheet href=OUT/b>
<script type=speculationrules>{"prefetch": [{"urls": ["OUT/c", "/early"]}],
                               "prerender": [{"urls": ["OUT/d"]}]}</script>
<iframe src=OUT/frame></iframe><iframe src=/away></iframe>
<img src=OUT/e><object data=OUT/f></object>
<script src=OUT/g></script><script src=/away></script>
<script>
const attempts = [
  () => fetch("OUT/fetch"), () => fetch("/away"), () => navigator.sendBeacon("OUT/h"),
  () => new WebSocket("OUT/socket".replace("http", "ws")), () => new EventSource("OUT/i"),
  () => open("OUT/pop-up"), () => open("").fetch("OUT/j"),
  () => new Worker("/worker.js"), () => new SharedWorker("/worker.js"),
  () => navigator.serviceWorker.register("/worker.js"),
  () => new WebTransport("OUT/k".replace("http", "https")),
  () => {
    const peer = new RTCPeerConnection({iceServers: [{urls: "stun:HOST"},
      {urls: "turn:HOST?transport=tcp", username: "a", credential: "b"}]});
    peer.createDataChannel("a");
    peer.setLocalDescription();
  },
];
for (const attempt of attempts) try { attempt(); } catch {}
</script>"""
WORKER = 'fetch("/working"); fetch("OUT/l"); new WebSocket("OUT/m".replace("http", "ws"));'


@pytest.fixture
def outsider():
    """A TCP and a UDP port on loopback, under a name that the seed may not lead to."""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        yield tcp, udp


@pytest.mark.parametrize("without_page_script", [False, True])
@ensureDeferred
async def test_nothing_reaches_a_host_out_of_reach(
    chromium, serve, outsider, monkeypatch, without_page_script
):
    if without_page_script:
        monkeypatch.setattr(scripts, "WATCH", "")
    host = f"127.0.0.1:{outsider[0].getsockname()[1]}"
    out = f"http://{host}"
    pages = {
        "/": ESCAPES.replace("OUT", out).replace("HOST", host),
        "/worker.js": script(WORKER.replace("OUT", out)),
        "/away": redirect(f"{out}/redirected"),
    }
    server = serve(site(pages))
    home = f"http://localhost:{server.port}"

    async def until(condition):
        async with asyncio.timeout(60):
            while not condition():
                await asyncio.sleep(0.05)

    async def steps(session):
        async with browser.open_tab(session, home) as opened:

            def has_refused(*names):
                return {*names} <= {each.url.rpartition("/")[2] for each in opened.refused}

            # Without its script a tab cannot tell that the page is still loading, and leaving
            # the page would stop its parser before the attempts.
            await until(lambda: has_refused("frame", "fetch", "away", "socket"))
            await until(lambda: "/working" in paths(server))
            await opened.page.evaluate(f"location = '{out}/top'")
            await until(lambda: has_refused("top"))
            await opened.settle()
            assert opened.page.url == f"{home}/"
            assert opened.page.context.pages == [opened.page]
        refused = {each.url.rpartition("/")[2]: each.reason for each in opened.refused}
        for name in ("frame", "fetch", "away", "top"):
            assert refused[name] == "address_refused"
        assert refused["socket"] == "unsafe_request"
        assert await failure(session, f"{home}/away") == "address_refused"

    await drive(steps, AllowedHosts(frozenset({"localhost"})))
    assert "/early" not in paths(server)
    assert select.select(outsider, [], [], 0)[0] == []


@ensureDeferred
async def test_what_is_not_intercepted_goes_nowhere(chromium, serve):
    server = serve(site({"*": "<p>Hello"}))

    async def steps(session):
        async with browser.open_tab(session, server.url) as opened:
            await opened.page.context.unroute_all()
            await opened.page.goto(f"{server.url}/direct")

    with pytest.raises(FetchError, match="ERR_PROXY_CONNECTION_FAILED"):
        await drive(steps)
    assert paths(server) == ["/"]


@ensureDeferred
async def test_a_page_changes_nothing_and_keeps_to_the_rules(chromium, serve):
    page = """<form method=post action=/posted target=sink></form><iframe name=sink></iframe>
    <a href=/file ping=/pinged></a><script>
    alert("Hello"); confirm("Sure?");
    for (const method of ["POST", "PUT", "DELETE"]) fetch("/api", {method, body: "q=rivers"});
    for (const path of ["/logout", "/private/a", "/moved", "/1", "/2"]) fetch(path);
    navigator.sendBeacon("/beacon", "rivers");
    document.forms[0].submit();
    </script>"""
    pages = {
        "/": page,
        "/robots.txt": "User-agent: *\nDisallow: /private",
        "/moved": redirect("/private/b"),
        "/file": Response("PK", 200, {"Content-Type": "application/zip"}),
    }
    server = serve(site(pages))

    async def steps(session):
        async with browser.open_tab(session, server.url) as opened:
            with opened.querying("rivers"):
                await opened.page.evaluate("navigator.sendBeacon('/beacon', 'rivers')")
                await opened.page.evaluate("document.links[0].click()")
                await opened.settle()
        reasons = {each.reason for each in opened.refused}
        assert reasons == {"unsafe_request", "robots_txt", "not_a_page"}
        assert await failure(session, f"{server.url}/private") == "robots_txt"

    await drive(steps, DOWNLOAD_DELAY=0.1)
    assert sorted(paths(server)) == ["/", "/1", "/2", "/file", "/moved"]
    assert all(b.time - a.time > 0.05 for a, b in pairwise(server.requests))


@ensureDeferred
async def test_limits(chromium, serve, monkeypatch):
    monkeypatch.setattr(tab, "SCRIPT_TIME", 3)
    monkeypatch.setattr(traffic, "MAX_REQUESTS", 10)
    monkeypatch.setattr(opening, "MAX_TABS_A_SITE", 5)
    pages = {
        "/loop": "<script>for (;;);</script>",
        "/large": "<body><script>document.body.append('a'.repeat(200000))</script>",
        "/many": "<script>for (let n = 0; n < 50; n++) fetch(`/n/${n}`)</script>",
        "/polls": "<script>setInterval(() => fetch(`/poll?${Date.now()}`), 30)</script>",
        "/walled": "<script>fetch('/wall')</script>",
        "/wall": Response("Checking", 403, {"cf-mitigated": "challenge"}),
    }
    server = serve(site(pages))
    expected = {
        "/loop": "timeout",
        "/large": "too_large",
        "/many": None,
        "/polls": None,
        "/walled": "blocked",
        "/sixth": "past_limit",
    }

    async def steps(session):
        assert {path: await failure(session, server.url + path) for path in expected} == expected

    crawler = await drive(steps, DOWNLOAD_MAXSIZE=100_000)
    assert sum(path.startswith("/n/") for path in paths(server)) == 9
    assert paths(server).count("/poll") == traffic.MAX_REPEATS
    assert crawler.stats.get_value("playwright/page_count/max_concurrent") == 1


@ensureDeferred
async def test_tabs_take_turns_and_their_time_ends(chromium, serve):
    server = serve(site({"*": "<p>Hello"}))

    async def stuck(session):
        with pytest.raises(FetchError, match="open for more than 2 s"):
            async with browser.open_tab(session, server.url) as opened:
                await opened.page.evaluate("for (;;) alert(1)")

    async def steps(session):
        assert await asyncio.gather(stuck(session), failure(session, server.url)) == [None, None]

    crawler = await drive(steps, FORMHUNTER_BROWSER_TABS=1, FORMHUNTER_BROWSER_TIMEOUT=2)
    assert crawler.stats.get_value("playwright/page_count/max_concurrent") == 1


@ensureDeferred
async def test_a_crashed_browser_is_replaced_and_the_last_one_closed(chromium, serve):
    server = serve(site({"*": "<p>Hello"}))
    browsers = []

    async def steps(session):
        with pytest.raises(FetchError) as caught:  # noqa: PT012
            async with browser.open_tab(session, server.url) as opened:
                await opened.page.context.browser.close()
                await opened.snapshot()
        assert caught.value.reason == "browser_failed"
        async with browser.open_tab(session, server.url) as opened:
            browsers.append(opened.page.context.browser)

    await drive(steps)
    assert not browsers[0].is_connected()
