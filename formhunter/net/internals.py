"""Every use of a private name of Scrapy, Twisted or scrapy-playwright, with checks on them.

A new release may rename any of these, and Python would let most of our overrides lapse in silence.
So `check_names` and `check_pinning` run before a crawl sends anything, and `BrowserInternals`
checks its own names before Chromium starts.
"""

import socket
from collections.abc import Hashable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from typing import Any, cast

from OpenSSL import SSL
from OpenSSL.crypto import X509, X509Store
from scrapy import Request, Spider
from scrapy.core.downloader.contextfactory import _get_creator_context, _ScrapyClientContextFactory
from scrapy.core.downloader.handlers.http11 import (
    HTTP11DownloadHandler,
    _LenientHTTP11ClientProtocol,
)
from scrapy.core.engine import ExecutionEngine
from scrapy.core.scraper import Scraper
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.extensions.feedexport import FeedExporter, FeedSlot
from scrapy.http import Response
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import wrapClientTLS
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.python.failure import Failure
from twisted.web._newclient import HEADER, STATUS
from twisted.web.client import HTTPConnectionPool, _HTTP11ClientFactory
from zope.interface import implementer

from formhunter.common.urls import suffix_list
from formhunter.net.addresses import Address
from formhunter.net.endpoint import RacingEndpoint
from formhunter.net.failures import FetchError
from formhunter.net.open_files import is_short_of_files

MAX_HEAD_BYTES = 256 * 1024
MAX_HEADERS = 500
MAX_ENCODINGS = 3
"""Each layer of compression may unpack to the full size limit."""

_CHECK_SECONDS = 5


class IncompatibleLibraryError(RuntimeError):
    """An installed library no longer works in the way that a guard relies on."""

    def __init__(self, fault: str) -> None:
        super().__init__(
            f"{fault}. Install the versions of Scrapy, Twisted and scrapy-playwright"
            " that FormHunter requires"
        )


def check_names() -> None:
    """Raise IncompatibleLibraryError if a private name that this module uses is gone."""
    _require(cookies, "_split_domain")
    _require(Scraper, "_check_if_closing", "start_itemproc_async")
    _require(Crawler, "_update_root_log_handler")
    _require(FeedExporter, "_close_slot")
    _require(_LenientHTTP11ClientProtocol, "_parser")
    library_pool = cast("Any", HTTPConnectionPool)(None)
    _require(library_pool, "_factory", "_newConnection", "_connections", "_timeouts")
    _require(cast("Any", _HTTP11ClientFactory)(None, ""), "_quiescentCallback")


async def check_pinning(crawler: Crawler) -> None:
    """Raise IncompatibleLibraryError unless Scrapy's downloads go through the pinning pool.

    The names may all be there and yet be unused, so this starts a download and sees where it goes.
    """
    handler = PinningDownloadHandler(crawler)
    asked: list[tuple[object, object]] = []

    def refuse(key: tuple[object, ...], endpoint: object) -> None:
        asked.append((key[:3], _route.get()))
        raise ConnectionRefusedError

    handler.pool.getConnection = refuse  # type: ignore[assignment, method-assign]
    # Should the download get past the pool, it meets this port, which takes no connection.
    with socket.socket() as dead_end:
        dead_end.bind(("127.0.0.1", 0))
        host, port = dead_end.getsockname()
        request = Request(f"http://{host}:{port}/", meta={"download_timeout": _CHECK_SECONDS})
        route = Route([ip_address(host)])
        with suppress(Exception):
            await handler.download_by(route, request)
    if asked != [((b"http", host.encode(), port), route)]:
        raise IncompatibleLibraryError("Downloads would not be pinned to the checked addresses")


def use_bundled_suffix_list() -> None:
    """Stop Scrapy from downloading the public suffix list, past the guard, at the first cookie.

    It has no setting for this. A subclass of its middleware would not cover a project's own.
    """
    _require(cookies, "_split_domain")
    cookies._split_domain = suffix_list()


def is_closing(engine: ExecutionEngine) -> bool:
    """Whether a stop has begun. `needs_backout` cannot tell that from a full downloader."""
    return not engine.running or engine._slot is None or engine._slot.closing is not None


async def scrape_item(crawler: Crawler, item: object) -> None:
    """Pass an item through the pipelines and send Scrapy's signals for it. Returns when done.

    An item that `Spider.start` yields cannot be waited for, and a visit needs each form's verdict.
    """
    scraper = crawler.engine.scraper
    try:
        await scraper.start_itemproc_async(item, response=None)
    finally:
        # A closing scraper waits for its items, but looks again only when a response ends.
        scraper._check_if_closing()


async def run_pipelines(crawler: Crawler, item: object) -> None:
    """Pass an item through the pipelines, but not to the feed. Raises DropItem."""
    await crawler.engine.scraper.itemproc.process_item_async(item)


@dataclass(slots=True)
class Route:
    """How one download connects, and how far it got."""

    addresses: list[Address] | None
    """The host's vetted addresses, in the order to try them, or None for the request's proxy."""
    owner: Hashable = None
    """`PinningPool.release` closes the idle connections of one owner."""
    may_reuse: bool = True
    """Whether an idle connection will do."""
    ca_file: Path | None = None
    """Authorities that are trusted besides the system's."""
    intermediates: Sequence[X509] = ()
    """Certificates that the server leaves out of its chain."""
    is_connected: bool = False
    tls: SSL.Connection | None = None
    """That of a new connection."""


_route: ContextVar[Route] = ContextVar("route")


class PinningDownloadHandler(HTTP11DownloadHandler):
    """Scrapy's HTTP handler, with a `PinningPool` in place of its own pool."""

    def __init__(self, crawler: Crawler) -> None:
        from twisted.internet import reactor

        super().__init__(crawler)
        _require(self, "_pool", "_contextFactory", "_bind_address")
        bind = self._bind_address
        self._pool = self.pool = PinningPool(
            reactor, self._contextFactory, (bind, 0) if isinstance(bind, str) else bind
        )

    async def download_by(self, route: Route, request: Request) -> Response:
        _route.set(route)
        return await super().download_request(request)


class _SharedTrust:
    """Scrapy's TLS policy, with one context for all the servers that need nothing of their own.

    A new context reads the system's authorities, at several times the cost of a request.
    """

    def __init__(self, policy: Any) -> None:
        self.policy = policy
        self._first: Any = None

    def creator(self, hostname: bytes, port: int) -> Any:
        if self._first:  # the server's name is checked by the creator, not by the context
            return type(self._first)(self._first._createConnection, hostname.decode("ascii"))
        creator = self.policy.creatorForNetloc(hostname, port)
        # A project's own policy may differ by host. Without a file, no authority would be read.
        if type(self.policy) is _ScrapyClientContextFactory and not is_short_of_files():
            self._first = creator
        return creator


@implementer(IOpenSSLClientConnectionCreator)
class _RouteTLS:
    """Scrapy's TLS policy for one download, with the certificates that its route adds."""

    def __init__(self, trust: _SharedTrust, route: Route) -> None:
        self._trust = trust
        self._route = route

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:  # noqa: N802
        self._netloc = hostname, port
        return self

    def clientConnectionForTLS(self, protocol: object) -> SSL.Connection:  # noqa: N802
        route = self._route
        # With a context of its own, no other server gains the route's certificates.
        has_own = route.ca_file or route.intermediates
        create = self._trust.policy.creatorForNetloc if has_own else self._trust.creator
        creator = create(*self._netloc)
        if route.ca_file:
            _get_creator_context(creator).load_verify_locations(route.ca_file)
        for certificate in route.intermediates:
            # This makes it no trust anchor: OpenSSL still needs a self-signed root above it.
            cast("X509Store", _get_creator_context(creator).get_cert_store()).add_cert(certificate)
        route.tls = cast("SSL.Connection", creator.clientConnectionForTLS(protocol))
        return route.tls


class PinningPool(HTTPConnectionPool):
    """Connects to a vetted address, where Twisted would look the name up again."""

    cachedConnectionTimeout = 30  # noqa: N815

    def __init__(self, reactor: Any, tls: Any, bind: tuple[str, int] | None) -> None:
        super().__init__(reactor)  # type: ignore[no-untyped-call]
        self._factory = _BoundedHeadFactory
        self._reactor = reactor
        self._tls = _SharedTrust(tls)
        self._bind = bind
        self._keys: dict[Hashable, set[Hashable]] = {}

    def getConnection(self, key: Hashable, endpoint: Any) -> Deferred[Any]:  # noqa: N802
        route = _route.get()
        scheme, host, port, *_ = cast("tuple[Any, ...]", key)
        tls = _RouteTLS(self._tls, route)
        if route.addresses:
            endpoint = RacingEndpoint(self._reactor, route.addresses, port, self._bind)
            if scheme == b"https":
                endpoint = wrapClientTLS(tls.creatorForNetloc(host, port), endpoint)
            key = (key, frozenset(route.addresses))
        elif scheme == b"https":  # a tunnel through the proxy
            _require(endpoint, "_contextFactory")
            endpoint._contextFactory = tls
        self._keys.setdefault(route.owner, set()).add(key)

        def note(connection: object) -> object:
            route.is_connected = True
            return connection

        connect = super().getConnection if route.may_reuse else self._newConnection
        return connect(key, endpoint).addCallback(note)

    def release(self, owner: Hashable) -> None:
        """Close the owner's idle connections, which would use up the process's open files."""
        for key in self._keys.pop(owner, ()):
            for connection in self._connections.pop(key, ()):
                self._timeouts.pop(connection).cancel()
                connection.transport.abortConnection()


class SlotClosingFeedExporter(FeedExporter):
    """Scrapy's feed exporter, with a public method to override around the closing of a feed."""

    async def close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        await super()._close_slot(slot, spider)

    async def _close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        await self.close_slot(slot, spider)


class GuestCrawler(Crawler):
    """A crawler that leaves the log alone. Scrapy's would take over that of a running crawl."""

    def _update_root_log_handler(self) -> None:
        pass


class BrowserInternals:
    """The steps that scrapy-playwright's handler otherwise takes only within a download.

    It is handed the handler, so that a crawl without a browser never imports Playwright.
    """

    def __init__(self, handler: Any) -> None:
        _require(handler, "_launch", "_maybe_launch_browser", "_create_page")
        # Chromium replaces these two, to keep a project's settings from giving it a network.
        _require(handler, "config", "browser_provider_cls")
        self._handler = handler

    async def start_driver(self) -> None:
        await self._handler._launch()

    async def start_browser(self) -> None:
        """Does nothing if the browser is running."""
        await self._handler._maybe_launch_browser()

    async def new_page(self, request: Request, spider: Spider | None) -> Any:
        return await self._handler._create_page(request, spider)


def _require(owner: object, *names: str) -> None:
    if missing := [name for name in names if not hasattr(owner, name)]:
        label = getattr(owner, "__name__", type(owner).__name__)
        raise IncompatibleLibraryError(f"{label} has no {', '.join(missing)}")


class _BoundedHeadProtocol(_LenientHTTP11ClientProtocol):
    """Hangs up on a response whose headers are past the limits."""

    _head_bytes = 0

    def request(self, request: Any) -> Deferred[Any]:
        self._head_bytes = 0
        return super().request(request).addCallbacks(self._vet, self._explain)

    def dataReceived(self, data: bytes) -> None:  # noqa: N802
        super().dataReceived(data)  # type: ignore[no-untyped-call]
        if self._parser is not None and self._parser.state in (STATUS, HEADER):
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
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
        if self._head_bytes > MAX_HEAD_BYTES:
            raise FetchError("too_large", "the answer's headers are past the size limit")
        return failure

    def _hang_up(self) -> None:
        transport: Any = self.transport
        transport.abortConnection()


class _BoundedHeadFactory(_HTTP11ClientFactory):
    noisy = False

    def buildProtocol(self, addr: object) -> _BoundedHeadProtocol:  # noqa: N802
        return _BoundedHeadProtocol(self._quiescentCallback)  # type: ignore[no-untyped-call]
