"""Keeps many sites with large pages from filling the memory together."""

from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Response

from formhunter.net.memory import MAY_WAIT, OverBudgetError
from formhunter.net.session import Session

_RECEIVED = "formhunter_received"
_BYTES_A_TAG = 150  # in a parsed page


class MemoryMiddleware:
    """Weighs an answer as it arrives, and again when it is unpacked but not yet parsed."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls()
        crawler.signals.connect(middleware._weigh_part, signals.bytes_received)
        return middleware

    def process_request(self, request: Request) -> None:
        request.meta[_RECEIVED] = 0

    def process_response(self, request: Request, response: Response) -> Response:
        weight = len(response.body) + _BYTES_A_TAG * response.body.count(b"<")
        if not _fits(request, weight):
            raise OverBudgetError(weight)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if isinstance(exception, StopDownload):
            raise OverBudgetError(request.meta[_RECEIVED])

    def _weigh_part(self, data: bytes, request: Request) -> None:
        request.meta[_RECEIVED] += len(data)
        if not _fits(request, request.meta[_RECEIVED]):
            raise StopDownload(fail=True)


def _fits(request: Request, weight: int) -> bool:
    session = Session.of(request)
    if session.is_closed:
        return True
    return session.memory_budget.claim(session, weight) or not request.meta.get(MAY_WAIT)
