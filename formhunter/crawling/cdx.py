"""Asking a web archive's index, in the style of Common Crawl or Wayback, which pages it holds."""

import logging
import re
from collections.abc import Sequence
from os.path import commonprefix
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from w3lib.url import add_or_replace_parameters, canonicalize_url

from formhunter.net.addresses import Reach, looks_public
from formhunter.net.answers import RAW
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.urls import host_of, resolve

logger = logging.getLogger(__name__)

MAX_REQUESTS = 6
"""For one site."""
MAX_CAPTURES = 2_000
_SPOT_CHECKS = 3
# Servers answer in plain CDX, CDXJ or either of two kinds of JSON. All spell the address out.
_ADDRESS = re.compile(r"https?://[^\s\"\\]+")


class CdxServer:
    def __init__(self, site_session: Session, endpoint: str) -> None:
        self._crawler = site_session.crawler
        self._site_reach = site_session.reach
        self._endpoint = endpoint
        self._requests_left = MAX_REQUESTS

    async def among(self, urls: Sequence[str]) -> set[str]:
        """Those of `urls`, which are on one host, that the archive holds. A failure finds none."""
        if not self._requests_left:
            return set()
        try:
            with Session(self._crawler, self._reach(host_of(urls[0]))) as session:
                return await self._look_up(session, urls)
        except FetchError as error:
            self._requests_left = 0
            self._crawler.stats.inc_value("formhunter/cdx_failures")
            logger.info("The CDX server gave no evidence: %s (%s)", error.detail, error.reason)
            return set()

    def _reach(self, asked_host: str) -> Reach:
        """The user named the server, so it may have any address. It may lead to no private one."""
        if resolve(self._endpoint, "") is None:
            raise FetchError("bad_url", "FORMHUNTER_CDX_URL is no http or https address")
        host = host_of(self._endpoint)
        is_private_site = (
            not looks_public(asked_host) or asked_host in self._site_reach.private_hosts
        )
        if is_private_site and looks_public(host):
            raise FetchError("address_refused", "a private site's addresses are kept private")
        return Reach.of_seeds([host], loopback_only=self._site_reach.loopback_only, trusted=[host])

    async def _look_up(self, session: Session, urls: Sequence[str]) -> set[str]:
        # An index sorts a query's parameters, so only the path is a safe prefix.
        prefix = commonprefix([url.partition("?")[0] for url in urls])  # noqa: RUF071
        captures = await self._captures(session, prefix, "prefix")
        held = set(map(_key, captures))
        found = {url for url in urls if _key(url) in held}
        if len(captures) < MAX_CAPTURES:
            return found
        # The list was cut short. A few addresses, asked for singly, stand for the rest.
        unknown = [url for url in urls if url not in found]
        checked = unknown[: min(_SPOT_CHECKS, self._requests_left)]
        present = {url for url in checked if await self._captures(session, url, "exact")}
        return found | (set(unknown) if 2 * len(present) > len(checked) else present)

    async def _captures(self, session: Session, url: str, match: str) -> list[str]:
        self._requests_left -= 1
        limit = MAX_CAPTURES if match == "prefix" else 1
        query = {"url": url, "matchType": match, "limit": str(limit)}
        meta = {RAW: True, "dont_retry": True}
        address = add_or_replace_parameters(self._endpoint, query)
        response = await session.send(Request(address, NO_CALLBACK, meta=meta))
        if response.status == 404:  # how some servers say "no captures"
            return []
        if response.status != 200:
            raise FetchError(f"http_{response.status}", f"it answers HTTP {response.status}")
        lines = response.body.decode("utf-8", "replace").splitlines()
        return [found[0] for line in lines if (found := _ADDRESS.search(line))]


def _key(url: str) -> str:
    """An address as archives compare them: without scheme, "www.", letter case or a last slash."""
    try:
        parts = urlsplit(canonicalize_url(url.lower()))
    except ValueError:
        return url
    return f"{(parts.hostname or '').removeprefix('www.')}{parts.path.rstrip('/')}?{parts.query}"
