"""Keeps local hosts from the environment's proxy, and a proxy's failure from the site's record."""

import logging
from typing import Self
from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.httpobj import urlparse_cached

from formhunter.common.urls import host_of
from formhunter.net.addresses import looks_public
from formhunter.net.failures import LocalFaultError
from formhunter.net.handler import ProxyError
from formhunter.net.session import Session

logger = logging.getLogger(__name__)


class ProxyFaultError(LocalFaultError):
    """The proxy keeps us from a session's own site."""

    reason = "proxy_failed"

    def __init__(self, detail: str) -> None:
        super().__init__(detail)
        self.detail, self.args = detail, (detail,)


class ProxyMiddleware:
    """Runs before Scrapy's proxy middleware, and sees a failure once the retries are spent."""

    def __init__(self, crawler: Crawler) -> None:
        is_enabled = crawler.settings.getbool("HTTPPROXY_ENABLED")
        self._proxies = getproxies() if is_enabled else {}
        """The environment's, until the log has said that one is passed over."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, ProxyError) and exception.reason == ProxyFaultError.reason:
            home = Session.of(request).sites.home
            # A proxy may forbid a host of scripts or adverts, which need not end the visit.
            if home and home.host == host_of(request.url):
                raise ProxyFaultError(exception.detail) from exception

    def process_request(self, request: Request) -> None:
        host = host_of(request.url)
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
