"""The download handler, which connects only to addresses that the guard passes."""

import asyncio
import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address
from pathlib import Path
from weakref import WeakValueDictionary

import certifi
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadConnectionRefusedError
from scrapy.http import Response

from formhunter import signals
from formhunter.common.urls import host_of, parse_address
from formhunter.net.addresses import Address, is_loopback
from formhunter.net.failures import CrawlStoppedError, FetchError
from formhunter.net.internals import Destination, PinningDownloadHandler
from formhunter.net.logs import hiding_in_logs
from formhunter.net.options import sites_of
from formhunter.net.session import Session
from formhunter.net.sites import NO_SETTINGS, Origin, SiteSettings

# asyncio's own pool is so small that a few slow name servers would hold up every site.
_LOOKUPS = ThreadPoolExecutor(64, thread_name_prefix="dns")
# With no delay, a downloader slot lets all its waiting requests go at once.
_TURNS: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


class GuardedDownloadHandler(PinningDownloadHandler):
    """Downloads for a session, from the address that the session has vetted for the host."""

    def __init__(self, crawler: Crawler) -> None:
        if sys.platform != "linux":  # elsewhere OpenSSL finds no system certificates
            os.environ.setdefault("SSL_CERT_FILE", certifi.where())
        self._sites = sites_of(crawler)
        super().__init__(crawler)
        self._dns_timeout = crawler.settings.getfloat("DNS_TIMEOUT")
        crawler.signals.connect(self._release_connections, signals.session_closed)

    async def download_request(self, request: Request) -> Response:
        # Scrapy goes on with a request that nobody awaits, which would hold up its host's next.
        session = Session.of(request)
        if session.is_closed:
            raise CrawlStoppedError
        transfer = asyncio.create_task(self._transfer(session, request))
        session.transfers.add(transfer)
        try:
            return await transfer
        except asyncio.CancelledError:
            if session.is_closed:
                raise CrawlStoppedError from None
            raise
        finally:
            session.transfers.discard(transfer)

    async def _transfer(self, session: Session, request: Request) -> Response:
        site, host, destination = self._sites.at(request.url), host_of(request.url), None
        if site.proxy:
            # A host that the user named may have any address, and only the proxy may know it.
            if host not in session.allowed_hosts.private_hosts:
                await _vetted_address(session, host, self._dns_timeout)
        elif not request.meta.get("proxy"):
            address = await _vetted_address(session, host, self._dns_timeout)
            # The server may be closing an idle connection, and a POST cannot be sent again.
            destination = Destination(address, session, may_reuse=request.method == "GET")
        session.count_request()
        async with _TURNS.setdefault(request.meta["download_slot"], asyncio.Lock()):
            if site is NO_SETTINGS:
                return await self.download_from(destination, request)
            return await self._download_with(site, destination, request)

    async def _download_with(
        self, site: SiteSettings, destination: Destination | None, request: Request
    ) -> Response:
        """Download with a site's settings. No secret of theirs is left in a header or an error."""
        sent, secrets = site.outgoing(request), site.secrets
        try:
            with hiding_in_logs(secrets):
                response = await self.download_from(destination, sent)
        except Exception as error:
            if site.proxy and isinstance(error, DownloadConnectionRefusedError):
                # It must not be taken for a sign that the site is gone.
                raise FetchError("network_error", "its proxy refuses the connection") from None
            if (message := secrets.hide_text(str(error))) != str(error):
                error.args, error.__cause__, error.__context__ = (message,), None, None
            raise
        finally:
            sent.meta.pop("proxy", None)
            request.meta.update(sent.meta)  # such as the latency, and the bytes received
        headers = {name: list(map(secrets.hide, each)) for name, each in response.headers.items()}
        return response.replace(url=request.url.partition("#")[0], headers=headers)

    def extra_ca_file(self, host: str, port: int) -> Path | None:
        origin = Origin("https", host.lower().rstrip("."), port)
        return self._sites.by_origin.get(origin, NO_SETTINGS).ca_file

    def _release_connections(self, session: Session) -> None:
        self.pool.release(session)


async def _vetted_address(session: Session, host: str, timeout: float) -> Address:
    """Look `host` up once a session, so that its owner cannot change the answer later."""
    if host not in session.addresses:
        addresses = await _look_up(host, timeout)
        if not all(session.allowed_hosts.allows_address(host, address) for address in addresses):
            raise FetchError("address_refused", f"{host} leads to a private address")
        session.addresses[host] = min(addresses, key=lambda address: address.version)
    return session.addresses[host]


async def _look_up(host: str, timeout: float) -> list[Address]:
    if address := parse_address(host):
        return [address]
    if is_loopback(host):
        return [ip_address("127.0.0.1")]
    lookup = asyncio.get_running_loop().run_in_executor(
        _LOOKUPS, socket.getaddrinfo, host, None, 0, socket.SOCK_STREAM
    )
    try:
        return [ip_address(found[4][0]) for found in await asyncio.wait_for(lookup, timeout)]
    except (OSError, UnicodeError) as error:
        raise FetchError("unknown_host", f"no address found for {host}") from error
