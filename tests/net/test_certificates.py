"""Servers that leave out their intermediate certificates."""

import ssl
import time
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from random import Random

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    pkcs7,
)
from pytest_twisted import ensureDeferred
from scrapy import Request

from formhunter.demo.server import Response
from formhunter.middlewares.certificates import MAX_BYTES, MAX_FETCHES
from formhunter.net import browser
from formhunter.net.addresses import AllowedHosts
from formhunter.net.certificates import INTERMEDIATES, read_certificates
from formhunter.net.failures import FetchError
from tests.net.browser.conftest import chromium  # noqa: F401
from tests.net.browser.driving import drive
from tests.net.wires import outcome, tunnel
from tests.sites import paths, redirect, site

_NUMBERS = count(1)


class Party:
    """A key and its certificate: a server's if it has a host, and else an authority's."""

    def __init__(self, issuer=None, *urls, host=None, days=1):
        number, now = next(_NUMBERS), datetime.now(UTC)
        self.key = ec.generate_private_key(ec.SECP256R1())
        self.name = x509.Name.from_rfc4514_string(f"CN=Party {number}")
        issuer = issuer or self
        builder = x509.CertificateBuilder(
            issuer.name,
            self.name,
            self.key.public_key(),
            number,
            (now - timedelta(9)).replace(tzinfo=None),
            (now + timedelta(days)).replace(tzinfo=None),
        ).add_extension(x509.BasicConstraints(not host, None), True)
        if host:
            builder = builder.add_extension(
                x509.SubjectAlternativeName([x509.DNSName(host)]), False
            )
        if urls:
            method = x509.AuthorityInformationAccessOID.CA_ISSUERS
            places = (
                x509.AccessDescription(method, x509.UniformResourceIdentifier(u)) for u in urls
            )
            builder = builder.add_extension(x509.AuthorityInformationAccess(places), False)
        self.certificate = builder.sign(issuer.key, hashes.SHA256())
        self.der, self.pem = map(self.certificate.public_bytes, (Encoding.DER, Encoding.PEM))


class Web:
    """A trusted root, a server for issuers' certificates, and sites."""

    def __init__(self, serve):
        self._serve, self.root, self._files = serve, Party(), {}
        self.issuers = serve(lambda request: self._files[request.path](request))

    def publish(self, content):
        path = f"/{len(self._files)}.crt"
        answer = content if isinstance(content, Response) else Response(content)
        self._files[path] = content if callable(content) else lambda _: answer
        return self.issuers.url + path

    def site(self, issuer, *urls, shows=(), host="localhost", days=1):
        leaf = Party(issuer, *urls, host=host, days=days)
        key = leaf.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        Path("site.pem").write_bytes(b"".join([key, leaf.pem, *(each.pem for each in shows)]))
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain("site.pem")
        server = self._serve(site({"/": "Hello"}), tls=context)
        server.address = f"https://localhost:{server.port}"
        return server

    def site_under(self, authority, **options):
        return self.site(authority, self.publish(authority.der), **options)


@pytest.fixture
def web(serve, monkeypatch):
    web = Web(serve)
    Path("system.pem").write_bytes(web.root.pem)
    monkeypatch.setenv("SSL_CERT_FILE", "system.pem")
    return web


async def outcomes(servers, *hosts, **settings):
    found = []

    async def steps(session):
        found.extend([await outcome(session, server.address) for server in servers])

    await drive(steps, *hosts, **settings)
    return found


@ensureDeferred
async def test_a_chain_is_completed_from_any_format_and_at_any_link(web):
    upper = Party(web.root)
    lower = Party(upper, web.publish(upper.der))
    both = [upper.certificate, lower.certificate]
    files = [lower.der, lower.pem]
    files += [pkcs7.serialize_certificates(both, each) for each in (Encoding.DER, Encoding.PEM)]
    servers = [web.site(lower, web.publish(each)) for each in files]
    servers += [
        web.site(lower, shows=[lower]),
        web.site(lower, "ldap://localhost/ca", web.publish("Gone"), web.publish(lower.der)),
        web.site(lower, web.publish(redirect(web.publish(lower.der)))),
        web.site(under := Party(lower), web.publish(under.der), shows=[lower, upper]),
    ]
    assert await outcomes(servers) == [200] * len(servers)
    assert len(web.issuers.requests) == len(set(paths(web.issuers)))


@ensureDeferred
async def test_servers_share_the_authorities_but_not_their_names(web):
    servers = [web.site(web.root, host=host) for host in ("localhost", "other.test", "localhost")]
    servers.append(web.site(Party()))
    assert await outcomes(servers) == [200, "bad_certificate", 200, "bad_certificate"]


@ensureDeferred
async def test_a_fetched_certificate_earns_no_trust(web):
    stranger, sound = Party(), Party(web.root)
    servers = [
        web.site_under(stranger),
        web.site_under(Party(stranger, web.publish(stranger.der))),
        web.site_under(Party(stranger)),
        web.site_under(Party(web.root, days=-1)),
        web.site_under(Party(web.root, host="no-authority.test")),
        web.site_under(sound, host="other.test"),
        web.site_under(sound, days=-1),
        web.site(Party(web.root), web.publish(sound.der)),
    ]
    assert await outcomes(servers) == ["bad_certificate"] * len(servers)
    assert not any(server.requests for server in servers)


@ensureDeferred
async def test_the_handshake_takes_no_intermediate_for_a_root(web):
    authority = Party(Party())
    server = web.site(authority)

    async def steps(session):
        meta = {INTERMEDIATES: read_certificates(authority.der)}
        with pytest.raises(FetchError, match="cannot be verified"):
            await session.send(Request(server.address, meta=meta))

    await drive(steps, ROBOTSTXT_OBEY=False)


@ensureDeferred
async def test_fetching_is_bounded(web):
    chain = [web.root, Party(web.root)]
    for _ in range(MAX_FETCHES):
        chain.append(Party(chain[-1], web.publish(chain[-1].der)))
    assert await outcomes([web.site_under(chain[-1])]) == ["bad_certificate"]
    assert len(web.issuers.requests) == MAX_FETCHES

    large = web.publish(chain[1].pem + b"\n" * MAX_BYTES)
    slow = web.publish(lambda _: time.sleep(2) or Response(chain[1].der))
    servers = [web.site(chain[1], url) for url in (large, slow)]
    assert await outcomes(servers, DOWNLOAD_TIMEOUT=1) == ["bad_certificate"] * 2


@ensureDeferred
async def test_the_issuers_address_passes_the_guard(web, names):
    names["rebound.example.org"] = "127.0.0.1"
    authority = Party(web.root)
    url = web.publish(authority.der)
    urls = [url, url.replace("127.0.0.1", "rebound.example.org")]
    urls.append(f"http://localhost:{web.issuers.port}/cart/add?id=1")
    servers = [web.site(authority, each) for each in urls]
    assert await outcomes(servers, AllowedHosts.of_seeds(["localhost"])) == ["bad_certificate"] * 3
    assert not web.issuers.requests


@ensureDeferred
async def test_a_post_goes_once_and_the_issuer_learns_nothing(web, monkeypatch):
    server = web.site_under(Party(web.root))
    monkeypatch.setenv("KEY", "hunter2secret")
    Path("sites.toml").write_text(f'["{web.issuers.url}"]\ncookies.me = "$KEY"')
    login = {"HTTPAUTH_USER": "me", "HTTPAUTH_PASS": "secret", "HTTPAUTH_DOMAIN": "127.0.0.1"}
    sets_cookie = web.publish(Response("Hello", headers={"Set-Cookie": "visit=1"}))

    async def steps(session):
        await session.get(sets_cookie)
        await session.send(Request(server.address, method="POST", body="q=sea"))

    await drive(steps, ROBOTSTXT_OBEY=False, FORMHUNTER_SITES="sites.toml", **login)
    assert [(each.method, each.body) for each in server.requests] == [("POST", b"q=sea")]
    private = {"Cookie", "Authorization", "Referer"}
    shown = [private.intersection(each.headers) for each in web.issuers.requests]
    assert shown == [{"Cookie", "Authorization"}, set()]


@ensureDeferred
async def test_a_chain_may_end_at_a_sites_own_authority_through_its_proxy(web):
    own = Party()
    Path("own.pem").write_bytes(own.pem)
    url = web.publish((authority := Party(own)).der)
    named, other = web.site(authority, url), web.site(authority, url)
    with tunnel(named.port) as proxy:
        table = f'["{named.address}"]\nca_file = "own.pem"\nproxy = "{proxy.address}"'
        Path("sites.toml").write_text(table)
        found = await outcomes([named, other], FORMHUNTER_SITES="sites.toml")
    assert found == [200, "bad_certificate"]
    assert len(proxy.heads) >= 2


@pytest.mark.usefixtures("chromium")
@ensureDeferred
async def test_chromium_gets_the_completed_chain(web):
    server = web.site_under(Party(web.root))

    async def steps(session):
        async with browser.open_tab(session, server.address) as tab:
            await tab.snapshot()

    await drive(steps, ROBOTSTXT_OBEY=False)
    assert paths(server) == ["/"]


def test_a_damaged_file_is_read_without_an_error():
    party, random = Party(), Random(1)
    files = [party.der, party.pem, pkcs7.serialize_certificates([party.certificate], Encoding.DER)]
    counts = set()
    for _ in range(300):
        data = bytearray(random.choice(files))
        data[random.randrange(len(data))] = random.randrange(256)
        counts.add(len(read_certificates(bytes(data))))
    assert counts == {0, 1}
