"""Follows a refresh that stands for a redirect, but not one that is a timer on a real page."""

import re

from scrapy import Request
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware
from scrapy.http import HtmlResponse, Response
from scrapy.utils.response import get_meta_refresh

from formhunter.common.urls import resolve
from formhunter.net.answers import QUERY, RAW

_PATIENCE = 10
"""The seconds that a "please wait" page may stand before the results of a query."""
_HEADER = re.compile(r"\s*(\d{1,6})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_MARK = re.compile(rb"refresh", re.IGNORECASE)
_MAX_BYTES = 50_000


class RefreshMiddleware(RedirectMiddleware):
    """Hands a refresh to Scrapy as a 303 redirect, so that the rules for redirects apply to it."""

    enabled_setting = "METAREFRESH_ENABLED"

    def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        if request.meta.get(RAW) or len(response.body) > _MAX_BYTES:
            return response
        seconds, target = _refresh(response)
        if target is None:
            return response
        is_wait = QUERY in request.meta and seconds < _PATIENCE
        if not is_wait and (target == response.url or _has_content(response.body.lower())):
            return response
        redirect = response.replace(status=303)
        redirect.headers["Location"] = target
        outcome = super().process_response(request, redirect)
        return outcome if isinstance(outcome, Request) else response


def _refresh(response: Response) -> tuple[float, str | None]:
    if found := _HEADER.match((response.headers.get("Refresh") or b"").decode("latin-1")):
        return float(found[1]), resolve(response.url, found[2])
    if isinstance(response, HtmlResponse) and _MARK.search(response.body, 0, 4096):
        seconds, target = get_meta_refresh(response)
        return seconds or 0, target and resolve(response.url, target)
    return 0, None


def _has_content(body: bytes) -> bool:
    return b"<form" in body or b"<frame" in body or body.count(b"<a ") > 3
