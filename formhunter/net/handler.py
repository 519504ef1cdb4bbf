"""The download handler, which connects only to addresses that the guard passes."""

import asyncio
import os
import re
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address
from itertools import zip_longest
from typing import Self

import certifi
from scrapy import Request
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
)
from scrapy.http import Response

from formhunter import signals
from formhunter.common.urls import host_of, parse_address
from formhunter.net.addresses import Address, is_loopback
from formhunter.net.certificates import FOR_ISSUER, INTERMEDIATES, CertificateError
from formhunter.net.failures import FetchError, explain
from formhunter.net.internals import PinningDownloadHandler, Route
from formhunter.net.logs import hiding_in_logs
from formhunter.net.session import Session
from formhunter.net.sites import NO_SETTINGS, SiteSettings
from formhunter.net.turns import WAS_CONNECTED, Turns

MAX_ADDRESSES = 8
"""Of one host. Each that hangs holds an open file."""

_PROXY_FAULTS: dict[type[Exception], str] = {
    DownloadConnectionRefusedError: "refuses the connection",
    DownloadFailedError: "hung up",
    DownloadTimeoutError: "gave no connection in time",
}
# asyncio's own pool is so small that a few slow name servers would hold up every site.
_LOOKUPS = ThreadPoolExecutor(64, thread_name_prefix="dns")
_LOOK_AGAIN = 0.25


class GuardedDownloadHandler(PinningDownloadHandler):
    """Downloads for a session, from the addresses that the session has vetted for the host."""

    def __init__(self, crawler: Crawler) -> None:
        if sys.platform != "linux":  # elsewhere OpenSSL finds no system certificates
            os.environ.setdefault("SSL_CERT_FILE", certifi.where())
        super().__init__(crawler)
        self._dns_timeout = crawler.settings.getfloat("DNS_TIMEOUT")
        self._turns = Turns(crawler, self.pool.closeCachedConnections)
        crawler.signals.connect(self._release_connections, signals.session_closed)

    async def download_request(self, request: Request) -> Response:
        return await self._turns.send(request, self._transfer)

    async def _transfer(self, session: Session, request: Request) -> Response:
        site, host = session.sites.at(request.url), host_of(request.url)
        if request.meta.get(FOR_ISSUER):
            site = site.signed_out()
        # The server may be closing an idle connection, and a POST cannot be sent again.
        route = Route(None, session, may_reuse=request.method == "GET", ca_file=site.ca_file)
        route.intermediates = request.meta.get(INTERMEDIATES, ())
        if site.proxy:
            # A host that the user named may have any address, and only the proxy may know it.
            if host not in session.allowed_hosts.private_hosts:
                await _vetted_addresses(session, host, self._dns_timeout)
        elif not request.meta.get("proxy"):
            route.addresses = await _vetted_addresses(session, host, self._dns_timeout)
        session.count_request()
        if site is NO_SETTINGS:
            return await self._download(route, request)
        return await self._download_with(site, route, request)

    async def _download_with(self, site: SiteSettings, route: Route, request: Request) -> Response:
        """Download with a site's settings. No secret of theirs is left in a header or an error."""
        sent, secrets = site.outgoing(request), site.secrets
        try:
            with hiding_in_logs(secrets):
                response = await self._download(route, sent)
        except Exception as error:
            if (message := secrets.hide_text(str(error))) != str(error):
                error.args, error.__cause__, error.__context__ = (message,), None, None
            raise
        finally:
            sent.meta.pop("proxy", None)
            request.meta.update(sent.meta)  # such as the latency, and the bytes received
        headers = {name: list(map(secrets.hide, each)) for name, each in response.headers.items()}
        return response.replace(url=request.url.partition("#")[0], headers=headers)

    async def _download(self, route: Route, request: Request) -> Response:
        """Download, and tell the failures of a proxy or a certificate from the server's others."""
        try:
            response = await self.download_by(route, request)
        except Exception as error:
            request.meta[WAS_CONNECTED] = route.is_connected
            # Until we finish the handshake, no byte of the request is sent.
            is_unsent = route.tls and not route.tls.get_finished()
            if route.tls and is_unsent and explain(error).reason == "bad_certificate":
                raise CertificateError(route.tls) from error
            is_lost = isinstance(error, DownloadFailedError)
            if route.addresses is None:
                # A sound proxy answers a plain request even if the site does not.
                if not route.is_connected or (is_lost and request.url.startswith("http:")):
                    raise ProxyError.of(error) from error
            elif route.is_connected and (is_lost or isinstance(error, DownloadTimeoutError)):
                route.addresses.append(route.addresses.pop(0))  # a retry goes to another
            raise
        if route.addresses is None and response.status == 407:
            raise ProxyError.for_status(407)
        return response

    def _release_connections(self, session: Session) -> None:
        self.pool.release(session)


class ProxyError(FetchError, TunnelError):
    """A proxy did not pass a request on. Scrapy retries it, as it does any TunnelError."""

    @classmethod
    def of(cls, error: Exception) -> Self:
        # Scrapy gives a tunnel's status only in its message.
        if status := re.search(r"\[\{'status': (\d+)", str(error)):
            return cls.for_status(int(status[1]))
        fault = _PROXY_FAULTS.get(type(error), "cannot be reached, or is no plain HTTP proxy")
        return cls("proxy_failed", f"the proxy {fault}")

    @classmethod
    def for_status(cls, status: int) -> Self:
        if status in (502, 503, 504):
            return cls("connection_lost", f"the proxy cannot reach it (HTTP {status})")
        fault = "wants a valid user name and password" if status == 407 else "refuses it"
        return cls("proxy_failed", f"the proxy {fault} (HTTP {status})")


async def _vetted_addresses(session: Session, host: str, timeout: float) -> list[Address]:
    """Look `host` up once a session, so that its owner cannot change the answer later."""
    if host not in session.addresses:
        found = dict.fromkeys(await _look_up(session, host, timeout))
        if not all(session.allowed_hosts.allows_address(host, address) for address in found):
            raise FetchError("address_refused", f"{host} leads to a private address")
        # The two families take turns, so that a broken one costs little.
        families = ([each for each in found if each.version == version] for version in (4, 6))
        in_turn = [each for pair in zip_longest(*families) for each in pair if each]
        session.addresses.setdefault(host, in_turn[:MAX_ADDRESSES])
    return session.addresses[host]


async def _look_up(session: Session, host: str, timeout: float) -> list[Address]:
    if address := parse_address(host):
        return [address]
    if is_loopback(host):
        return [ip_address("127.0.0.1"), ip_address("::1")]
    job = _LOOKUPS.submit(socket.getaddrinfo, host, None, 0, socket.SOCK_STREAM)
    lookup = asyncio.wrap_future(job)
    try:
        with session.held_up():  # the wait for a thread is not the name server's doing
            while not (job.running() or job.done()):
                await asyncio.wait([lookup], timeout=_LOOK_AGAIN)
        return [ip_address(found[4][0]) for found in await asyncio.wait_for(lookup, timeout)]
    except (OSError, UnicodeError) as error:
        raise FetchError("unknown_host", f"no address found for {host}") from error
    finally:
        lookup.cancel()
