"""Refuses requests that must not be sent. Each hop of a redirect passes here again."""

from scrapy import Request
from scrapy.utils.httpobj import urlparse_cached

from formhunter.common.urls import host_of, origin_of, resolve, site_of
from formhunter.net.failures import FetchError
from formhunter.net.session import STAY_ON, Session
from formhunter.prequery import link_acts

_MAX_POST_REDIRECTS = 2


class ScopeMiddleware:
    """Refuses a request that leaves its session's hosts, or a redirect that is unsafe."""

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
