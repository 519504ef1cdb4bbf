import asyncio
import gzip
import logging
import ssl
from base64 import b64encode
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote

import pytest
import trustme
from pytest_twisted import ensureDeferred
from twisted.internet.defer import Deferred

from formhunter.api import AsyncClient
from formhunter.demo.server import Response
from formhunter.net.addresses import AllowedHosts
from formhunter.net.failures import FetchError
from tests.net.browser.driving import drive
from tests.net.wires import outcome, tunnel
from tests.running import crawl, formhunter, free_port
from tests.sites import book_results, catalogue, links, paths, redirect, search_form, site

KEY, COOKIE, PASSWORD = "open/sesame+key", "crumbs-of-cake", "hunter2secret"
BASIC = b64encode(f"me:{PASSWORD}".encode()).decode()
SIGN_IN = """
headers = { X-Api-Key = "${KEY}" }
cookies = { member = { env = "COOKIE" } }
auth = { username = "me", password = "$PASSWORD" }
"""


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    for name, value in {"KEY": KEY, "COOKIE": COOKIE, "PASSWORD": PASSWORD}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("FORMHUNTER_SITES", "conf/sites.toml")
    Path("conf").mkdir()


def configure(origin, text):
    Path("conf/sites.toml").write_text(f'["{origin}"]\n{text}')


def is_signed_in(request):
    shown = request.headers["X-Api-Key"], request.cookies.get("member")
    return (*shown, request.headers["Authorization"]) == (KEY, COOKIE, f"Basic {BASIC}")


def leaks(text):
    return [each for each in ("sesame", COOKIE, PASSWORD, BASIC) if each in text]


def received(server):
    return "".join(f"{each.target}{each.headers}{each.body}" for each in server.requests)


@ensureDeferred
async def test_every_spider_signs_in_and_none_keeps_what_the_site_echoes(serve, caplog, workdir):
    def app(request):
        if not is_signed_in(request):
            return Response("Sign in", 401)
        echo = f"{KEY} {COOKIE} {PASSWORD} {BASIC}"
        if request.path == "/":
            page = search_form(extra=f'<input type="hidden" name="k" value="{KEY}">')
            page += links(f"/about?m={COOKIE}", ("/logout", "Log out"), "/hop")
            page += '<form action="/notes/delete" method="post"><input name="q"><button>Delete'
        elif request.path == "/search" and request.query.get("k") == KEY:
            page = book_results(request).replace("Press 1", f"Press {echo}")
            page = page.replace('">', f'?k={quote(KEY)}">')
        elif request.path == "/hop":
            return redirect(f"/cart/add?id=1&m={COOKIE}")
        else:
            return Response(echo, 404)
        headers = {"Content-Encoding": "gzip", "Set-Cookie": f"member={COOKIE}", "ETag": COOKIE}
        return Response(gzip.compress(page.encode()), 200, headers)

    server = serve(app)
    configure(server.url, SIGN_IN)
    caplog.set_level(logging.DEBUG)
    debug = {"COOKIES_DEBUG": True}
    found = await crawl(server, settings={**debug, "JOBDIR": "job"}, stop="never", browser="never")
    source = found.only(verdict="deep_web")["id"]
    for spider, arguments in (("harvest", {"query": "sea"}), ("sync", {"query": "sea"})):
        done = await crawl(spider=spider, settings=debug, source=source, **arguments)
        assert len(done.lines) == 5
    await crawl(spider="recheck", settings=debug)

    async def search():
        async with AsyncClient() as client:
            return await client.search("sea", sources=[source])

    result = await Deferred.fromFuture(asyncio.ensure_future(search()))
    assert len(result.hits) == 5
    assert all(map(is_signed_in, server.requests))
    assert "/hop" in paths(server)
    assert not {"/logout", "/notes/delete", "/cart/add"} & set(paths(server))
    files = "".join(p.read_bytes().decode("latin-1") for p in workdir.rglob("*") if p.is_file())
    assert "Press REDACTED " in files
    assert not leaks(files + caplog.text + repr(result))


@ensureDeferred
async def test_nothing_follows_a_redirect_to_another_origin(serve):
    other = serve(site({"/back": lambda _: redirect(f"{own.url}/end")}))

    def leave(request):
        location = f"{request.query['to']}?m={COOKIE}"
        return Response("", 307, {"Location": location, "Set-Cookie": "member=renewed"})

    own = serve(site({"/": leave, "/end": "Hello"}))
    configure(own.url, SIGN_IN)

    async def steps(session):
        for host in ("127.0.0.1", "localhost"):
            assert await outcome(session, f"{own.url}/?to=http://{host}:{other.port}/back") == 200
        await session.get(f"http://localhost:{own.port}/end")

    await drive(steps)
    assert paths(other) == ["/back", "/back"]
    assert not leaks(received(other))
    assert "renewed" not in received(other)
    *_, signed_in, _, by_another_name = own.requests
    assert (signed_in.headers["X-Api-Key"], signed_in.cookies) == (KEY, {"member": "renewed"})
    assert not leaks(str(by_another_name.headers))


@ensureDeferred
async def test_a_failed_download_shows_no_secret(serve, caplog):
    server = serve(site({"/": redirect(f"/big?m={COOKIE}"), "/big": "x" * 2000}))
    configure(server.url, SIGN_IN)
    caplog.set_level(logging.DEBUG)

    async def steps(session):
        with pytest.raises(FetchError, match="size limit") as caught:
            await session.get(server.url)
        assert not leaks(repr(caught.value.__cause__))

    await drive(steps, DOWNLOAD_MAXSIZE=1000)
    assert server.requests[-1].query == {"m": COOKIE}
    assert "larger than" in caplog.text
    assert not leaks(caplog.text)


def serve_tls(serve, authority, name):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(name).configure_cert(context)
    return serve(catalogue(), tls=context)


@ensureDeferred
async def test_an_extra_authority_is_trusted_for_its_origin_only(serve, monkeypatch):
    authority, system = trustme.CA(), trustme.CA()
    authority.cert_pem.write_to_path("conf/ca.pem")
    system.cert_pem.write_to_path("system.pem")
    monkeypatch.setenv("SSL_CERT_FILE", "system.pem")
    issued = [(authority, "127.0.0.1"), (system, "127.0.0.1"), (authority, "other.test")]
    issued += [(trustme.CA(), "127.0.0.1"), (authority, "127.0.0.1")]
    servers = [serve_tls(serve, *each) for each in issued]
    tables = (f'["{server.url}"]\nca_file = "ca.pem"\n' for server in servers[:-1])
    Path("conf/sites.toml").write_text("".join(tables))

    async def steps(session):
        outcomes = [await outcome(session, server.url) for server in servers]
        assert outcomes == [200, 200, *["bad_certificate"] * 3]

    await drive(steps)


@ensureDeferred
async def test_a_proxy_serves_its_origin_only_and_within_the_address_guard(serve, names):
    direct = serve(site({"/": "Hello"}))
    proxy = serve(lambda request: redirect(direct.url) if "hop" in request.path else Response(""))
    names["rebound.example.org"] = "127.0.0.1"
    address = f'proxy = "http://me:${{PASSWORD}}@127.0.0.1:{proxy.port}"\n'
    configure(
        "intranet",
        f'{address}["rebound.example.org"]\n{address}["unnamed"]\n{address}'
        f'["down"]\nproxy = "127.0.0.1:{free_port()}"',
    )

    async def steps(session):
        assert await outcome(session, "http://intranet/hop") == 200
        assert await outcome(session, "http://rebound.example.org/") == "address_refused"
        assert await outcome(session, "http://unnamed/") == "address_refused"
        assert await outcome(session, "http://down/") == "proxy_failed"

    await drive(steps, AllowedHosts.of_seeds(["intranet", "down", "127.0.0.1"]), DOWNLOAD_DELAY=0)
    assert [(each.target, each.headers["Proxy-Authorization"]) for each in proxy.requests] == [
        (f"http://intranet/{path}", f"Basic {BASIC}") for path in ("robots.txt", "hop")
    ]
    assert paths(direct) == ["/"]
    assert not leaks(received(direct))


@ensureDeferred
async def test_a_tunnel_keeps_the_proxys_password_and_the_sites_apart(serve):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("conf/ca.pem")
    server = serve_tls(serve, authority, "127.0.0.1")

    async def steps(session):
        assert await outcome(session, server.url) == 200

    with tunnel(server.port) as proxy:
        address = f"http://me:$PASSWORD@{proxy.address}"
        configure(server.url, f'ca_file = "ca.pem"\nproxy = "{address}"\nheaders.X-Key = "$KEY"')
        await drive(steps)
    assert leaks("".join(proxy.heads)) == [BASIC]
    assert leaks(received(server)) == ["sesame"]


@pytest.mark.parametrize(("own", "asked"), [(0.2, 0), (0, 0.2)])
@ensureDeferred
async def test_permission_lifts_one_origins_bans_but_no_delay_or_wall(serve, own, asked):
    rules = {"/robots.txt": f"User-agent: *\nDisallow: /\nCrawl-delay: {asked}"}
    wall = '<title>Are you a robot?</title><div class="g-recaptcha" data-sitekey="k"></div>'
    other = serve(site(rules))
    server = serve(site({**rules, "/": "Hello", "/hop": redirect(other.url), "/wall": wall}))
    configure(server.url, f"ignore_robots = true\ndelay = {own}")

    async def steps(session):
        outcomes = [await outcome(session, server.url + p) for p in ("/", "/hop", "/wall", "/")]
        assert outcomes == [200, "robots_txt", "blocked", "blocked"]

    await drive(steps)
    assert not paths(other)
    assert min(b.time - a.time for a, b in pairwise(server.requests[1:])) > 0.1


@pytest.mark.parametrize("command", ["crawl book_forms -a seeds={}", "inspect {}"])
def test_a_fault_stops_a_command_before_any_request(serve, command):
    server = serve(catalogue())
    configure(server.url, "dealy = 1")
    done = formhunter(*command.format(server.url).split())
    fault = f'conf/sites.toml: "{server.url}".dealy: unknown key. Did you mean delay?'
    assert (done.returncode, done.stderr) == (2, f"formhunter: {fault}\n")
    assert not server.requests
