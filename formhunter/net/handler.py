"""The download handler: it connects only to addresses that the guard passes, and bounds headers."""

import asyncio
import os
import socket
import sys
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from ipaddress import ip_address
from typing import Any, cast
from weakref import WeakValueDictionary

import certifi
from scrapy import Request
from scrapy.core.downloader.handlers.http11 import (
    HTTP11DownloadHandler,
    _LenientHTTP11ClientProtocol,
)
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import TCP4ClientEndpoint, TCP6ClientEndpoint, wrapClientTLS
from twisted.python.failure import Failure
from twisted.web._newclient import HEADER, STATUS
from twisted.web.client import HTTPConnectionPool, _HTTP11ClientFactory

from formhunter import signals
from formhunter.common.urls import host_of, parse_address
from formhunter.net.addresses import Address, is_loopback
from formhunter.net.failures import CrawlStoppedError, FetchError
from formhunter.net.session import Session

# asyncio's own pool is so small that a few slow name servers would hold up every site.
_LOOKUPS = ThreadPoolExecutor(64, thread_name_prefix="dns")
# With no delay, a downloader slot lets all its waiting requests go at once.
_TURNS: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

_destination: ContextVar[tuple[Request, Address] | None] = ContextVar("destination", default=None)


async def vetted_address(session: Session, host: str, timeout: float) -> Address:
    """Look `host` up once a session, so that its owner cannot change the answer later."""
    if host not in session.addresses:
        addresses = await _look_up(host, timeout)
        if not all(session.reach.allows_address(host, address) for address in addresses):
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


class _PinningPool(HTTPConnectionPool):
    """Connects to the vetted address, where Twisted would look the name up again."""

    cachedConnectionTimeout = 30  # noqa: N815

    def __init__(self, reactor: Any, tls: Any, bind: tuple[str, int] | None) -> None:
        super().__init__(reactor)  # type: ignore[no-untyped-call]
        self._tls = tls
        self._bind = bind
        self._keys: dict[Session, set[Hashable]] = {}

    def getConnection(  # noqa: N802
        self, key: Hashable, endpoint: Any
    ) -> Deferred[Any]:
        if destination := _destination.get():
            request, address = destination
            scheme, host, port, *_ = cast("tuple[Any, ...]", key)
            tcp = TCP4ClientEndpoint if address.version == 4 else TCP6ClientEndpoint
            endpoint = tcp(self._reactor, str(address), port, bindAddress=self._bind)
            if scheme == b"https":
                endpoint = wrapClientTLS(self._tls.creatorForNetloc(host, port), endpoint)
            key = (key, address)
            self._keys.setdefault(Session.of(request), set()).add(key)
            if request.method != "GET":
                # The server may be closing an idle connection, and a POST cannot be sent again.
                return self._newConnection(key, endpoint)
        return super().getConnection(key, endpoint)

    def release(self, session: Session) -> None:
        """Idle connections to finished sites would use up the process's open files."""
        for key in self._keys.pop(session, ()):
            for connection in self._connections.pop(key, ()):
                self._timeouts.pop(connection).cancel()
                connection.transport.abortConnection()


class GuardedDownloadHandler(HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        from twisted.internet import reactor

        if sys.platform != "linux":  # elsewhere OpenSSL finds no system certificates
            os.environ.setdefault("SSL_CERT_FILE", certifi.where())
        super().__init__(crawler)
        bind = self._bind_address
        pool = _PinningPool(
            reactor, self._contextFactory, (bind, 0) if isinstance(bind, str) else bind
        )
        pool._factory = BoundedHeadFactory
        self._pool = pool
        self._dns_timeout = crawler.settings.getfloat("DNS_TIMEOUT")
        crawler.signals.connect(pool.release, signals.session_closed)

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
        if request.meta.get("proxy"):
            _destination.set(None)
        else:
            address = await vetted_address(session, host_of(request.url), self._dns_timeout)
            _destination.set((request, address))
        session.count_request()
        async with _TURNS.setdefault(request.meta["download_slot"], asyncio.Lock()):
            return await super().download_request(request)


MAX_BYTES = 256 * 1024
MAX_HEADERS = 500
MAX_ENCODINGS = 3
"""Each layer of compression may unpack to the full size limit."""


class _Protocol(_LenientHTTP11ClientProtocol):
    _head_bytes = 0

    def request(self, request: Any) -> Deferred[Any]:
        self._head_bytes = 0
        return super().request(request).addCallbacks(self._vet, self._explain)

    def dataReceived(self, data: bytes) -> None:  # noqa: N802
        super().dataReceived(data)  # type: ignore[no-untyped-call]
        if self._parser is not None and self._parser.state in (STATUS, HEADER):
            self._head_bytes += len(data)
            if self._head_bytes > MAX_BYTES:
                self._hang_up()

    def _vet(self, response: Any) -> Any:
        headers = response.headers
        encodings = b",".join(headers.getRawHeaders(b"content-encoding", ())).split(b",")
        if sum(len(values) for _, values in headers.getAllRawHeaders()) > MAX_HEADERS:
            detail = f"the answer has more than {MAX_HEADERS} headers"
        elif len(encodings) > MAX_ENCODINGS:
            detail = f"the answer is compressed more than {MAX_ENCODINGS} times"
        else:
            return response
        self._hang_up()
        raise FetchError("past_limit", detail)

    def _explain(self, failure: Failure) -> Failure:
        if self._head_bytes > MAX_BYTES:
            raise FetchError("too_large", "the answer's headers are past the size limit")
        return failure

    def _hang_up(self) -> None:
        transport: Any = self.transport
        transport.abortConnection()


class BoundedHeadFactory(_HTTP11ClientFactory):
    noisy = False

    def buildProtocol(self, addr: object) -> _Protocol:  # noqa: N802
        return _Protocol(self._quiescentCallback)  # type: ignore[no-untyped-call]
