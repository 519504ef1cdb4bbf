import ssl
from contextlib import closing
from ipaddress import ip_address

import pytest
import trustme
from pytest_twisted import ensureDeferred
from scrapy import Request
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http import Response

from formhunter.crawl.discovery.candidates import Candidates
from formhunter.crawl.discovery.leads import Lead
from formhunter.crawl.site_list import SiteList
from formhunter.net.addresses import AllowedHosts
from tests.net.browser.driving import drive
from tests.running import crawl, formhunter, read_feed
from tests.sites import book_results, catalogue, links, paths, redirect, search_form, site

PUBLIC = AllowedHosts.of_seeds(["books.example.org"])
INTRANET = AllowedHosts.of_seeds(["10.0.0.5"])
LOOPBACK = AllowedHosts.of_seeds(["127.0.0.1"], loopback_only=True)
PRIVATE_ADDRESSES = [
    *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1"),
    *("0.0.0.0", "224.0.0.1", "::1", "::", "fe80::1", "fc00::1", "fec0::1", "ff02::1"),
    *("::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:7f00:1::", "::127.0.0.1"),
]


@pytest.mark.parametrize("address", PRIVATE_ADDRESSES)
def test_a_public_seed_leads_to_no_private_address(address):
    assert not PUBLIC.allows_name(address)
    assert not PUBLIC.allows_address("books.example.org", ip_address(address))


@pytest.mark.parametrize(
    ("reach", "host", "allowed"),
    [
        (PUBLIC, "other.example.com", True),
        (PUBLIC, "93.184.215.14", True),
        (PUBLIC, "localhost", False),
        (PUBLIC, "printer.local", False),
        (PUBLIC, "router.home.arpa", False),
        (PUBLIC, "home.arpa", False),
        (PUBLIC, "dev", False),
        (PUBLIC, "2130706433", False),
        (PUBLIC, "0x7f.1", False),
        (INTRANET, "10.0.0.5", True),
        (INTRANET, "10.0.0.6", False),
        (INTRANET, "127.0.0.1", False),
        (LOOPBACK, "127.0.1.7", True),
        (LOOPBACK, "localhost", True),
        (LOOPBACK, "10.0.0.5", False),
        (LOOPBACK, "example.org", False),
    ],
)
def test_reach(reach, host, allowed):
    assert reach.allows_name(host) == allowed


# These names are real, so only the decisions about them are tested.
@pytest.mark.parametrize("host", ["gov.uk", "nhs.uk", "github.io", "any.ck", "xn--55qx5d.cn"])
def test_a_public_suffix_is_a_public_name(host):
    reach = AllowedHosts.of_seeds([host])
    assert reach.allows_name(host)
    assert PUBLIC.allows_name(host)
    assert not LOOPBACK.allows_name(host)
    assert reach.allows_address(host, ip_address("93.184.215.14"))
    assert not any(reach.allows_address(host, ip_address(each)) for each in PRIVATE_ADDRESSES)
    assert AllowedHosts.of_seeds([host], trusted=[host]).allows_address(
        host, ip_address("10.1.2.3")
    )


def test_a_public_suffix_can_be_discovered():
    with closing(SiteList()) as sites:
        candidates = Candidates(sites, is_focused=False)
        candidates.offer("example.org", PUBLIC, {"gov.uk": Lead("https://gov.uk/", {})})
        found = candidates.take()
    assert (found.name, found.may_be_private) == ("gov.uk", False)


@pytest.mark.parametrize(
    ("setter", "attribute", "receivers"),
    [
        ("gov.uk", "", ["gov.uk"]),
        ("gov.uk", "; Domain=gov.uk", ["gov.uk"]),
        ("a.gov.uk", "; Domain=gov.uk", []),
        ("a.gov.uk", "; Domain=a.gov.uk", ["a.gov.uk", "www.a.gov.uk"]),
    ],
)
@ensureDeferred
async def test_a_public_suffix_shares_no_cookies(serve, setter, attribute, receivers):
    server = serve(site({"/": "Hello"}))

    async def steps(session):
        await session.get(server.url)
        middleware = session.crawler.get_downloader_middleware(CookiesMiddleware)
        unsent = {
            host: Request(f"https://{host}/", meta={"cookiejar": session})
            for host in ("gov.uk", "a.gov.uk", "www.a.gov.uk", "b.gov.uk")
        }
        answer = Response(unsent[setter].url, headers={"Set-Cookie": f"visit=1{attribute}"})
        middleware.process_response(unsent[setter], answer)
        for request in unsent.values():
            middleware.process_request(request)
        assert [host for host in unsent if "Cookie" in unsent[host].headers] == receivers

    await drive(steps)


@ensureDeferred
async def test_a_public_name_that_points_at_loopback_is_refused(serve, names):
    server = serve(catalogue())
    names["books.example.org"] = "127.0.0.1"
    result = await crawl(f"http://books.example.org:{server.port}/")
    assert result.report.reason == "address_refused"
    assert not server.requests


@ensureDeferred
async def test_a_private_seed_opens_its_own_host_only(serve, names):
    inner = serve(catalogue())
    names.update({"intranet": "127.0.0.1", "rebound.example.org": "127.0.0.1"})
    home = (
        search_form(f"{inner.url}/search")
        + search_form(f"http://rebound.example.org:{inner.port}/search")
        + search_form("/hop")
        + links(inner.url)
    )
    outer = serve(site({"/": home, "/hop": redirect(f"{inner.url}/search")}))
    result = await crawl(f"http://intranet:{outer.port}/", settings={"DOWNLOAD_DELAY": 0})
    assert [(line["verdict"], line["reason"]) for line in result.lines] == [
        ("unverified", "address_refused")
    ] * 3
    assert not inner.requests
    assert names.asked.count("intranet") == 1


@ensureDeferred
async def test_a_loopback_crawl_reaches_loopback_only_and_looks_up_nothing(serve, names):
    other = serve(site({"/search": book_results}))
    home = search_form(f"{other.url}/search") + search_form("http://books.example.org/search")
    result = await crawl(serve(site({"/": home})))
    assert result.only(verdict="deep_web")["action"] == f"{other.url}/search"
    assert result.only(verdict="unverified")["reason"] == "address_refused"
    assert not names.asked


@ensureDeferred
async def test_a_bare_domain_falls_back_to_http_but_an_https_seed_does_not(serve, names):
    server = serve(site({"/": "Hello"}))
    names["shelf.test"] = "127.0.0.1"
    settings = {"DOWNLOAD_DELAY": 0, "DOWNLOAD_TIMEOUT": 2, "RETRY_TIMES": 0}
    assert (await crawl(f"https://shelf.test:{server.port}", settings=settings)).report.reason
    assert not paths(server)
    assert (await crawl(f"shelf.test:{server.port}", settings=settings)).report.pages == 1


@ensureDeferred
async def test_an_unknown_host_is_reported(names):
    assert (await crawl("gone.example.org")).report.reason == "unknown_host"


def test_certificates_are_verified(serve, workdir):
    trusted, stranger = trustme.CA(), trustme.CA()
    trusted.cert_pem.write_to_path(workdir / "ca.pem")

    def serve_tls(authority, name):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        return serve(catalogue(), tls=context)

    good = serve_tls(trusted, "localhost")
    bad = [serve_tls(stranger, "localhost"), serve_tls(trusted, "other.test")]
    seeds = ",".join(f"https://localhost:{server.port}" for server in (good, *bad))
    arguments = ["crawl", "book_forms", "-a", f"seeds={seeds}", "-O", "feed.jsonl"]
    done = formhunter(*arguments, env={"SSL_CERT_FILE": "ca.pem"})
    assert [line["site"] for line in read_feed("feed.jsonl")] == [f"localhost:{good.port}"]
    assert done.stderr.count("(bad_certificate)") == 2, done.stderr
    assert not any(server.requests for server in bad)
