"""Scrapy's HTTPAUTH_* settings and spider attributes."""

import logging
from base64 import b64encode
from dataclasses import replace
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred
from scrapy.crawler import Crawler
from scrapy.spiders import Spider

from formhunter.common.errors import InputError
from formhunter.demo.server import Response
from formhunter.net.options import sites_of
from tests.net.browser.driving import drive
from tests.running import crawl
from tests.sites import book_results, links, paths, redirect, search_form, site

PASSWORD = "hunter2secret"
TOKEN = b64encode(f"me:{PASSWORD}".encode()).decode()


def login(domain, password=PASSWORD):
    return {"HTTPAUTH_USER": "me", "HTTPAUTH_PASS": password, "HTTPAUTH_DOMAIN": domain}


@pytest.mark.parametrize("as_arguments", [False, True])
@ensureDeferred
async def test_a_crawl_signs_in_and_keeps_no_password(serve, caplog, workdir, as_arguments):
    def app(request):
        if request.headers["Authorization"] != f"Basic {TOKEN}":
            return Response("Sign in", 401)
        if request.path == "/search":
            return Response(book_results(request).replace("Press 1", f"Press {PASSWORD} {TOKEN}"))
        return Response(search_form() + links(f"/about?p={PASSWORD}", ("/logout", "Log out")))

    server, settings, arguments = serve(app), login("127.0.0.1"), {}
    if as_arguments:
        names = ("http_user", "http_pass", "http_auth_domain")
        settings, arguments = {}, dict(zip(names, settings.values(), strict=True))
    caplog.set_level(logging.DEBUG)
    settings["JOBDIR"] = "job"
    found = await crawl(server, settings=settings, stop="never", browser="never", **arguments)
    assert found.only(verdict="deep_web")
    assert "/logout" not in paths(server)
    files = "".join(p.read_bytes().decode("latin-1") for p in workdir.rglob("*") if p.is_file())
    assert "Press REDACTED" in files
    assert "'HTTPAUTH_PASS': 'REDACTED'" in caplog.text
    assert not [each for each in (PASSWORD, TOKEN) if each in files + caplog.text]


@ensureDeferred
async def test_it_follows_no_redirect_to_another_origin(serve, monkeypatch):
    other = serve(site({"/": "Hello"}))
    own = serve(site({"/": lambda request: redirect(f"{request.query['to']}?p={PASSWORD}")}))
    monkeypatch.setenv("KEY", "open-sesame")
    Path("sites.toml").write_text(f'["{own.url}"]\nheaders.X-Key = "$KEY"')

    async def steps(session):
        for host in ("127.0.0.1", "localhost"):
            await session.get(f"{own.url}/?to=http://{host}:{other.port}/")

    await drive(steps, FORMHUNTER_SITES="sites.toml", **login("127.0.0.1"))
    sent = {(each.headers["Authorization"], each.headers["X-Key"]) for each in own.requests}
    assert sent == {(f"Basic {TOKEN}", "open-sesame")}
    assert paths(other) == ["/", "/"]
    assert not any(
        each.headers["Authorization"] or PASSWORD in each.target for each in other.requests
    )


@ensureDeferred
async def test_it_does_not_move_with_a_seed_to_another_port(serve):
    other = serve(site({"/": "Hello"}))
    await crawl(serve(site({"/": redirect(other.url)})), settings=login("127.0.0.1"))
    assert paths(other) == ["/", "/"]
    assert not any(each.headers["Authorization"] for each in other.requests)


@pytest.mark.parametrize(
    ("domain", "home", "url", "is_sent"),
    [
        ("Shop.test", "http://shop.test", "https://www.shop.test", True),
        ("shop.test", "https://other.test", "https://shop.test", True),
        ("shop.test", "https://shop.test:8443", "https://shop.test:8443", True),
        ("shop.test", "https://shop.test", "https://shop.test:8443", False),
        ("shop.test", "https://shop.test", "http://shop.test", False),
        ("shop.test", "https://shop.test", "https://workshop.test", False),
        ("shop.test", "https://shop.test", "https://shop.test.other.test", False),
        ("shop.test:8443", "https://shop.test", "https://shop.test:8443", True),
        ("shop.test:80", "http://shop.test", "https://shop.test", False),
        ("[::1]", "http://[::1]:8000", "http://[::1]:8000", True),
    ],
)
def test_which_origins_get_it(domain, home, url, is_sent):
    sites = sites_of(Crawler(Spider, login(domain))).begun_at(home)
    assert bool(sites.at(url).headers) == is_sent


def test_a_visit_that_a_redirect_began_on_https_keeps_it_from_http():
    sites = replace(sites_of(Crawler(Spider, login("shop.test"))), is_home_named=False)
    assert not sites.begun_at("https://shop.test").at("http://shop.test").headers


@pytest.mark.parametrize(("password", "encoding"), [("grüße", "latin-1"), ("пароль", "utf-8")])
def test_the_encoding_is_scrapys_where_that_has_the_characters(password, encoding):
    headers = sites_of(Crawler(Spider, login("a.test", password))).at("https://a.test").headers
    assert headers["authorization"].endswith(b64encode(f"me:{password}".encode(encoding)).decode())


@pytest.mark.parametrize("domain", [None, "", "None", "https://a.test/", "*.a.test", "a.test:port"])
def test_it_needs_a_domain(domain):
    with pytest.raises(InputError, match="HTTPAUTH_DOMAIN must name"):
        sites_of(Crawler(Spider, login(domain)))
