"""Decodes each page, and backs off from a host that shows a CAPTCHA or keeps refusing."""

import re
import time
from dataclasses import replace
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response

from formhunter.middlewares.politeness import LEAST_WAIT, retry_after
from formhunter.net.answers import ANSWER, ANY_TYPE, QUERY, RAW, decode
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.net.turns import asked_to_wait
from formhunter.page.threads import run_in_thread_if_large, skim
from formhunter.results import wall_of
from formhunter.results.model import Answer

_WAITS = "formhunter_waits"
_MOST_WAITS = 4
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
        codes = map(int, settings.getlist("RETRY_HTTP_CODES"))
        is_retried = settings.getbool("RETRY_ENABLED") and 429 in codes
        middleware = cls(settings.getint("RETRY_TIMES") if is_retried else 0)
        crawler.signals.connect(middleware._skip_download, signals.headers_received)
        return middleware

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        session, meta = Session.of(request), request.meta
        wait = retry_after(response.headers.get("Retry-After")) if response.status == 429 else None
        may_wait = wait is not None and session.waits_until
        if response.status == 429 and not (may_wait or self._will_retry(request)):
            refused = FetchError("rate_limited", "too many requests", wait)
            raise session.back_off(request.url, refused)
        if not (meta.get(RAW) or (meta.get(ANY_TYPE) and _is_binary(response))):
            meta[ANSWER] = await _read(request, response)
        return _again(request, max(wait or 0, LEAST_WAIT)) if may_wait else response

    def _will_retry(self, request: Request) -> bool:
        tries: int = request.meta.get("retry_times", 0)
        return tries < self._retry_times and not request.meta.get("dont_retry")

    def _skip_download(self, headers: Headers, request: Request) -> None:
        kind = headers.get("Content-Type")
        takes_files = request.meta.get(RAW) or request.meta.get(ANY_TYPE)
        if kind and not takes_files and not _READABLE_TYPE.match(kind):
            raise StopDownload(fail=False)


async def _read(request: Request, response: Response) -> Answer:
    """The decoded answer. Raises FetchError for a file or a bot wall."""
    if response.status < 300 and ("download_stopped" in response.flags or _is_binary(response)):
        raise FetchError("not_a_page", "the answer is a file, not a page")
    meta = request.meta
    answer = decode(response, meta.get("redirect_urls", [request.url])[0], meta.get(QUERY))
    # A 429 that shows no challenge only asks for patience.
    refusal = replace(answer, status=503) if answer.status == 429 else answer
    if QUERY in meta:  # its records may wait for a thread, so it is not parsed before its turn
        wall = await run_in_thread_if_large([answer.page], wall_of, refusal)
    else:
        wall = await skim(answer.page, wall_of, refusal)
    if wall == "bot_wall":
        blocked = FetchError("blocked", "it shows a bot wall")
        raise Session.of(request).back_off(request.url, blocked)
    return answer


def _again(request: Request, wait: float) -> Request:
    """The hop that met a 429, to be sent after its pause. Raises FetchError if there is no time."""
    session, waits = Session.of(request), request.meta.get(_WAITS, 0)
    if waits >= _MOST_WAITS or time.monotonic() + wait > (session.waits_until or 0):
        raise session.back_off(request.url, asked_to_wait(wait))
    return request.replace(meta={**request.meta, _WAITS: waits + 1})


def _is_binary(response: Response) -> bool:
    start = response.body[:1024]
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        return False
    # A tenth of compressed data is control characters, though little of it is NUL.
    controls = len(start) - len(start.translate(None, _NOT_IN_TEXT))
    return start.count(b"\0") > 4 or controls > max(4, len(start) // 20)
