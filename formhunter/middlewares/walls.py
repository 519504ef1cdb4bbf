"""Decodes each page, and backs off from a host that shows a CAPTCHA or keeps refusing."""

import re
from dataclasses import replace
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response

from formhunter.middlewares.politeness import asked_to_wait, retry_after
from formhunter.net.answers import ANSWER, ANY_TYPE, QUERY, RAW, decode
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.results import wall_of

_READABLE_TYPE = re.compile(rb"\s*(text/|[^;]*(html|xml|json|javascript))", re.IGNORECASE)
_NOT_IN_TEXT = bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))


class WallMiddleware:
    """Decodes a response and looks for a bot wall.

    It sees the response before RetryMiddleware does, so that a wall is never asked twice.
    """

    def __init__(self, retry_times: int) -> None:
        self._retry_times = retry_times

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        middleware = cls(settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0)
        crawler.signals.connect(middleware._skip_download, signals.headers_received)
        return middleware

    def process_response(self, request: Request, response: Response) -> Response:
        session, meta = Session.of(request), request.meta
        wait = retry_after(response.headers.get("Retry-After")) if response.status == 429 else None
        is_raw = meta.get(RAW) or (meta.get(ANY_TYPE) and _is_binary(response))
        may_wait = wait is not None and session.waits_until and not is_raw
        if response.status == 429 and not (may_wait or self._will_retry(request)):
            refused = FetchError("rate_limited", "too many requests", wait)
            raise session.back_off(request.url, refused)
        if is_raw:
            return response
        if response.status < 300 and ("download_stopped" in response.flags or _is_binary(response)):
            raise FetchError("not_a_page", "the answer is a file, not a page")
        answer = decode(response, meta.get("redirect_urls", [request.url])[0], meta.get(QUERY))
        # A 429 that shows no challenge only asks for patience.
        refusal = replace(answer, status=503) if answer.status == 429 else answer
        if wall_of(refusal) == "bot_wall":
            raise session.back_off(request.url, FetchError("blocked", "it shows a bot wall"))
        if may_wait:
            raise asked_to_wait(wait or 0)  # the session sends it again, if there is time
        meta[ANSWER] = answer
        return response

    def _will_retry(self, request: Request) -> bool:
        tries: int = request.meta.get("retry_times", 0)
        return tries < self._retry_times and not request.meta.get("dont_retry")

    def _skip_download(self, headers: Headers, request: Request) -> None:
        kind = headers.get("Content-Type")
        takes_files = request.meta.get(RAW) or request.meta.get(ANY_TYPE)
        if kind and not takes_files and not _READABLE_TYPE.match(kind):
            raise StopDownload(fail=False)


def _is_binary(response: Response) -> bool:
    start = response.body[:1024]
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return False
    # A tenth of compressed data is control characters, though little of it is NUL.
    controls = len(start) - len(start.translate(None, _NOT_IN_TEXT))
    return start.count(b"\0") > 4 or controls > max(4, len(start) // 20)
