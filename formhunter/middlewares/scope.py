"""Refuses requests that must not be sent. Each hop of a redirect passes here again."""

import logging
from typing import Self
from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from formhunter.common.urls import host_of, origin_of, resolve, site_of
from formhunter.net.addresses import looks_public
from formhunter.net.failures import FetchError
from formhunter.net.session import STAY_ON, Session
from formhunter.prequery import link_acts

logger = logging.getLogger(__name__)

_MAX_POST_REDIRECTS = 2


class ScopeMiddleware:
    """Refuses a request that leaves its session's hosts, or a redirect that is unsafe."""

    def __init__(self, crawler: Crawler) -> None:
        is_enabled = crawler.settings.getbool("HTTPPROXY_ENABLED")
        self._proxies = getproxies() if is_enabled else {}
        """The environment's, until the log has said that one is passed over."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        session = Session.of(request)
        if resolve(request.url, "") is None or urlparse_cached(request).username is not None:
            raise FetchError("bad_url", "only plain http and https addresses are opened")
        host = host_of(request.url)
        if not session.allowed_hosts.allows_name(host):
            raise FetchError("address_refused", f"{host} is out of this seed's reach")
        session.sites = session.sites.begun_at(request.url)
        if refusal := session.refusals.get(origin_of(request.url)):
            raise FetchError(refusal.reason, refusal.detail, refusal.retry_after)
        if (site := request.meta.get(STAY_ON)) and site_of(request.url) != site:
            raise FetchError("offsite", f"it redirects to {host}")
        if request.meta.get("redirect_times") and link_acts(request.url):
            raise FetchError("unsafe_redirect", "it redirects to an address that changes something")
        if request.method != "GET":
            request.meta["dont_retry"] = True
            hops = request.meta.get("redirect_urls", ())
            if request.url in hops or len(hops) > _MAX_POST_REDIRECTS:
                raise FetchError("redirect_loop", "it asks for the POST again and again")
        # Scrapy would keep the last hop's proxy, or its lack of one, whatever `no_proxy` says.
        request.meta.pop("proxy", None)
        if not looks_public(host):
            request.meta["proxy"] = None  # a proxy would reach its own network, not the user's
            self._say_if_proxy_is_unused(request, host)

    def _say_if_proxy_is_unused(self, request: Request, host: str) -> None:
        scheme = urlparse_cached(request).scheme
        if scheme not in self._proxies or proxy_bypass(host):
            return
        if not Session.of(request).sites.at(request.url).proxy:
            self._proxies = {}
            logger.warning(
                "%s_proxy is not used for %s or any other local host, since a proxy reaches its own"
                " network and not yours. To use one, give the site a proxy in FORMHUNTER_SITES."
                " To hide this notice, add the host to no_proxy.",
                scheme,
                host,
            )
