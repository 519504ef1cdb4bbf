"""The surface index: the pages of a site that a crawler or a web archive finds without a form."""

import logging
import re
import zlib
from collections.abc import Sequence
from itertools import islice
from os.path import commonprefix
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.sitemap import Sitemap
from w3lib.url import add_or_replace_parameters, canonicalize_url

from formhunter.common.urls import host_of, origin_of, resolve, site_of
from formhunter.crawl.frontier import Frontier
from formhunter.net.addresses import AllowedHosts, looks_public
from formhunter.net.answers import RAW
from formhunter.net.failures import FetchError
from formhunter.net.session import STAY_ON, Session

logger = logging.getLogger(__name__)

MAX_SITEMAPS = 2
MAX_SITEMAP_URLS = 50_000


MAX_CDX_REQUESTS = 6
"""For one site."""
MAX_CAPTURES = 2_000
_SPOT_CHECKS = 3
# Servers answer in plain CDX, CDXJ or either of two kinds of JSON. All spell the address out.
_ADDRESS = re.compile(r"https?://[^\s\"\\]+")


class SurfaceIndex:
    """Tells which record pages of a site can be found without a form."""

    def __init__(self, session: Session, frontier: Frontier) -> None:
        self._session = session
        self._frontier = frontier
        self._mapped: set[int] | None = None
        endpoint = session.crawler.settings.get("FORMHUNTER_CDX_URL")
        self._cdx = CdxServer(session, endpoint) if endpoint else None

    async def among(self, urls: Sequence[str], *, may_guess: bool) -> set[str]:
        """Those of `urls` that the crawl saw linked, or that a sitemap or CDX server lists.

        A sitemap that robots.txt does not name is asked for only if `may_guess`.
        """
        found = set(filter(self._frontier.has_link_to, urls))
        if len(found) * 2 >= len(urls):
            return found
        if self._mapped is None:
            self._mapped = await self._read_sitemaps(origin_of(urls[0]), may_guess)
        found |= {url for url in urls if hash(url) in (self._mapped or ())}
        if self._cdx and len(found) * 2 < len(urls):
            found |= await self._cdx.among([url for url in urls if url not in found])
        return found

    async def _read_sitemaps(self, origin: str, may_guess: bool) -> set[int] | None:
        robots = self._session.robots.get(origin)
        waiting = list((await robots).rules.sitemaps) if robots else []
        if not waiting and not may_guess:
            return None
        waiting = waiting or ["/sitemap.xml"]
        mapped: set[int] = set()
        for _ in range(MAX_SITEMAPS):
            if not waiting:
                break
            is_index, listed = await self._read_sitemap(resolve(origin, waiting.pop(0)))
            if is_index:
                waiting += listed
            else:
                mapped.update(map(hash, listed))
        return mapped

    async def _read_sitemap(self, url: str | None) -> tuple[bool, list[str]]:
        site = self._frontier.site
        if url is None or site_of(url) != site:
            return False, []
        try:
            request = Request(url, NO_CALLBACK, meta={RAW: True, STAY_ON: site})
            response = await self._session.send(request)
            limit = self._session.crawler.settings.getint("DOWNLOAD_MAXSIZE")
            packed = gzip_magic_number(response)
            sitemap = Sitemap(gunzip(response.body, max_size=limit) if packed else response.body)
            entries = islice(sitemap, MAX_SITEMAP_URLS)
            return sitemap.type == "sitemapindex", [entry["loc"] for entry in entries]
        except (FetchError, ValueError, OSError, EOFError, SyntaxError, StopIteration, zlib.error):
            return False, []  # a missing or broken sitemap is only missing evidence


class CdxServer:
    """A web archive's index, which is asked whether it holds a site's pages."""

    def __init__(self, site_session: Session, endpoint: str) -> None:
        self._crawler = site_session.crawler
        self._site_hosts = site_session.allowed_hosts
        self._endpoint = endpoint
        self._requests_left = MAX_CDX_REQUESTS

    async def among(self, urls: Sequence[str]) -> set[str]:
        """Those of `urls`, which are on one host, that the archive holds. A failure finds none."""
        if not self._requests_left:
            return set()
        try:
            with Session(self._crawler, self._allowed_hosts(host_of(urls[0]))) as session:
                return await self._look_up(session, urls)
        except FetchError as error:
            self._requests_left = 0
            stats, cause = self._crawler.stats, f"formhunter/cdx_failures/{error.reason}"
            if not stats.get_value(cause):
                message = "The CDX server in FORMHUNTER_CDX_URL gives no evidence: %s (%s)"
                logger.warning(message, error.detail, error.reason)
            stats.inc_value(cause)
            stats.inc_value("formhunter/cdx_failures")
            return set()

    def _allowed_hosts(self, asked_host: str) -> AllowedHosts:
        """The user named the server, so it may have any address. It may lead to no private one."""
        if resolve(self._endpoint, "") is None:
            raise FetchError("bad_url", "FORMHUNTER_CDX_URL is no http or https address")
        host = host_of(self._endpoint)
        is_private_site = (
            not looks_public(asked_host) or asked_host in self._site_hosts.private_hosts
        )
        if is_private_site and looks_public(host):
            raise FetchError("address_refused", "a private site's addresses are kept private")
        return AllowedHosts.of_seeds(
            [host], loopback_only=self._site_hosts.loopback_only, trusted=[host]
        )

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
        text = response.body.decode("utf-8-sig", "replace").strip()
        # Some servers say so with this status. Any other 404 shows a wrong address.
        if response.status == 404 and (not text or "no captures" in text.lower()):
            return []
        if response.status != 200:
            raise FetchError(f"http_{response.status}", f"it answers HTTP {response.status}")
        captures = [found[0] for line in text.splitlines() if (found := _ADDRESS.search(line))]
        if text.startswith("<") or (not captures and any(map(str.isalpha, text))):
            raise FetchError("unreadable", "its answer is no list of captures")
        return captures


def _key(url: str) -> str:
    """An address as archives compare them: without scheme, "www.", letter case or a last slash."""
    try:
        parts = urlsplit(canonicalize_url(url.lower()))
    except ValueError:
        return url
    return f"{(parts.hostname or '').removeprefix('www.')}{parts.path.rstrip('/')}?{parts.query}"
