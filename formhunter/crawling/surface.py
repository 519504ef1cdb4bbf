"""The surface index: the pages of a site that a crawler finds without a form."""

import zlib
from collections.abc import Sequence
from itertools import islice

from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.sitemap import Sitemap

from formhunter.crawling.cdx import CdxServer
from formhunter.net.answers import RAW
from formhunter.net.failures import FetchError
from formhunter.net.session import STAY_ON, Session
from formhunter.policy.frontier import Frontier
from formhunter.urls import origin_of, resolve, site_of

MAX_SITEMAPS = 2
MAX_SITEMAP_URLS = 50_000


class SurfaceIndex:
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
