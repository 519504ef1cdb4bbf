"""Limits on an answer's headers, which Twisted and Scrapy read without end."""

from typing import Any

from scrapy.core.downloader.handlers.http11 import _LenientHTTP11ClientProtocol
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure
from twisted.web._newclient import HEADER, STATUS
from twisted.web.client import _HTTP11ClientFactory

from formhunter.net.failures import FetchError

MAX_BYTES = 256 * 1024
MAX_HEADERS = 500
MAX_ENCODINGS = 3
"""Each layer of compression may unpack to the full size limit."""


class _Protocol(_LenientHTTP11ClientProtocol):
    _head_bytes = 0

    def request(self, request: Any) -> Deferred[Any]:
        self._head_bytes = 0
        return super().request(request).addCallbacks(self._vet, self._explain)

    def dataReceived(self, data: bytes) -> None:  # noqa: N802
        super().dataReceived(data)  # type: ignore[no-untyped-call]
        if self._parser is not None and self._parser.state in (STATUS, HEADER):
            self._head_bytes += len(data)
            if self._head_bytes > MAX_BYTES:
                self._hang_up()

    def _vet(self, response: Any) -> Any:
        headers = response.headers
        encodings = b",".join(headers.getRawHeaders(b"content-encoding", ())).split(b",")
        if sum(len(values) for _, values in headers.getAllRawHeaders()) > MAX_HEADERS:
            detail = f"the answer has more than {MAX_HEADERS} headers"
        elif len(encodings) > MAX_ENCODINGS:
            detail = f"the answer is compressed more than {MAX_ENCODINGS} times"
        else:
            return response
        self._hang_up()
        raise FetchError("past_limit", detail)

    def _explain(self, failure: Failure) -> Failure:
        if self._head_bytes > MAX_BYTES:
            raise FetchError("too_large", "the answer's headers are past the size limit")
        return failure

    def _hang_up(self) -> None:
        transport: Any = self.transport
        transport.abortConnection()


class BoundedHeadFactory(_HTTP11ClientFactory):
    noisy = False

    def buildProtocol(self, addr: object) -> _Protocol:  # noqa: N802
        return _Protocol(self._quiescentCallback)  # type: ignore[no-untyped-call]
