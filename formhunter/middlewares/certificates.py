"""Fetches the intermediate certificates that a server leaves out, as browsers do."""

import asyncio
import math
from weakref import WeakValueDictionary

from OpenSSL.crypto import X509
from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from formhunter.common.urls import origin_of, resolve
from formhunter.net.answers import RAW
from formhunter.net.certificates import (
    FOR_ISSUER,
    INTERMEDIATES,
    CertificateError,
    read_certificates,
)
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.prequery import link_acts

MAX_FETCHES = 4
"""For one chain."""
MAX_BYTES = 64 * 1024
MAX_SECONDS = 10
MAX_REMEMBERED = 256

_COMPLETED = "formhunter_chain_completed"
_OUR_OWN = ("max_requests", "site_timeout", "proxy_failed")


class ChainMiddleware:
    """Completes a chain from the addresses that its certificates name, and asks again.

    A chain counts only if it ends at a root that was already trusted. The new handshake then
    verifies it all again, with the server's name.
    """

    def __init__(self) -> None:
        self._by_origin: dict[str, list[X509]] = {}
        self._by_address: dict[str, list[X509]] = {}
        self._fetching: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def process_request(self, request: Request) -> None:
        if self._by_origin:
            request.meta[INTERMEDIATES] = self._by_origin.get(origin_of(request.url), ())

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not isinstance(exception, CertificateError) or request.meta.get(FOR_ISSUER):
            return None
        session, origin = Session.of(request), origin_of(request.url)
        if request.meta.get(_COMPLETED) == origin:
            return None
        try:
            async with session.timeout(request.meta.get("download_timeout") or math.inf):
                intermediates = await self._complete(session, exception)
        except TimeoutError:
            raise _incomplete("no full answer in time") from None
        if not intermediates:
            return None
        _remember(self._by_origin, origin, intermediates)
        return request.replace(meta={**request.meta, _COMPLETED: origin})

    async def _complete(self, session: Session, refusal: CertificateError) -> list[X509]:
        """The verified intermediates. There are none if the chain has another fault."""
        fetched: list[X509] = []
        asked: list[str] = []
        intermediates, failure = list[X509](), None
        _, urls = refusal.check(fetched)
        while len(asked) < MAX_FETCHES and (new := [url for url in urls if url not in asked]):
            asked.append(new[0])
            try:
                fetched += await self._certificates_at(session, new[0])
            except FetchError as error:
                if error.reason in _OUR_OWN:
                    raise
                failure = error
            intermediates, urls = refusal.check(fetched)
        if urls and failure:
            raise _incomplete(failure.detail)
        return intermediates

    async def _certificates_at(self, session: Session, url: str) -> list[X509]:
        # Many sites have one issuer, whose host would make each wait its turn.
        async with self._fetching.setdefault(url, asyncio.Lock()):
            if url not in self._by_address:
                _remember(self._by_address, url, await _fetch(session, url))
            return self._by_address[url]


async def _fetch(session: Session, address: str) -> list[X509]:
    """The certificates at an issuer's address, fetched as a stranger. Raises FetchError."""
    url = resolve(address, "")
    if not url or link_acts(url):
        raise FetchError("bad_url", "the address is malformed, or changes something")
    meta = {
        FOR_ISSUER: True,
        RAW: True,
        "dont_merge_cookies": True,
        "dont_obey_robotstxt": True,  # it is part of connecting, and no crawl of the issuer
        "download_maxsize": MAX_BYTES,
        "download_timeout": MAX_SECONDS,
        "redirect_ttl": 3,
    }
    response = await session.send(Request(url, NO_CALLBACK, meta=meta))
    if not (certificates := read_certificates(response.body)):
        raise FetchError("bad_certificate", f"HTTP {response.status}, with no certificate")
    return certificates


def _incomplete(cause: str) -> FetchError:
    detail = f"its TLS certificate comes without its issuer's, which cannot be fetched: {cause}"
    return FetchError("bad_certificate", detail)


def _remember(cache: dict[str, list[X509]], key: str, value: list[X509]) -> None:
    cache[key] = value
    if len(cache) > MAX_REMEMBERED:
        del cache[next(iter(cache))]
