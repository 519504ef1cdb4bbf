"""Follows a refresh that stands for a redirect, but not one that is a timer on a real page."""

import re

from scrapy import Request
from scrapy.downloadermiddlewares.redirect import RedirectMiddleware
from scrapy.http import HtmlResponse, Response

from formhunter.common.errors import LimitError
from formhunter.common.urls import resolve
from formhunter.net.answers import QUERY, RAW
from formhunter.page import Page

_PATIENCE = 10
"""The seconds that a "please wait" page may stand before the results of a query."""
_REFRESH = re.compile(
    r"\s*(\d{1,6})[\d.]*+(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE
)
_MARK = re.compile(rb"""equiv\s*=["'\s]*refresh""")
_META = (
    "//meta[translate(normalize-space(@http-equiv), 'REFSH', 'refsh') = 'refresh']"
    "[not(ancestor::noscript or ancestor::template)]/@content"
)
_MAX_BYTES = 1_000_000
_MAX_TEXT = 20_000


class RefreshMiddleware(RedirectMiddleware):
    """Hands a refresh to Scrapy as a 303 redirect, so that the rules for redirects apply to it."""

    enabled_setting = "METAREFRESH_ENABLED"

    def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        if request.meta.get(RAW) or len(response.body) > _MAX_BYTES:
            return response
        try:
            target = _target(response, is_answer=QUERY in request.meta)
        except LimitError:
            return response
        if target is None:
            return response
        redirect = response.replace(status=303)
        redirect.headers["Location"] = target
        outcome = super().process_response(request, redirect)
        return outcome if isinstance(outcome, Request) else response


def _target(response: Response, *, is_answer: bool) -> str | None:
    """Where the response sends its visitor, unless it is a page to be read."""
    found = _REFRESH.match((response.headers.get("Refresh") or b"").decode("latin-1"))
    is_html = isinstance(response, HtmlResponse)
    if not (found or (is_html and _MARK.search(response.body.lower()))):
        return None
    page = Page(response.url, response.text if is_html else "")
    base_url = response.url if found else page.base_url
    found = found or next(filter(None, map(_REFRESH.match, page.root.xpath(_META))), None)
    if found is None:
        return None
    seconds, target = float(found[1]), resolve(base_url, found[2])
    if is_answer and seconds < _PATIENCE and len(page.visible_text) <= _MAX_TEXT:
        return target
    return None if target == response.url or (seconds and _has_content(page)) else target


def _has_content(page: Page) -> bool:
    has_more = page.root.xpath("boolean(//form | //frame | (//a)[4])")
    return bool(has_more) or len(page.visible_text) > _MAX_TEXT
