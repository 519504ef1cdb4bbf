"""Holds a page's own requests to the safety gate, and remembers the query under way."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from formhunter.errors import LimitError
from formhunter.net.failures import FetchError
from formhunter.prequery.gate.requests import Request
from formhunter.prequery.gate.scripts import ScriptEvidence, check_script, plain

MAX_BODY_BYTES = 1024 * 1024


class Gate:
    def __init__(self) -> None:
        self._words: tuple[str, ...] = ()
        self._follow_up = False
        self._queried: set[str] = set()
        self._was_asked_by_get = False

    @property
    def is_querying(self) -> bool:
        return bool(self._words) or self._follow_up

    @contextmanager
    def querying(self, words: Iterable[str], *, follow_up: bool) -> Iterator[None]:
        before = self._words, self._follow_up
        self._words, self._follow_up = tuple(filter(None, map(plain, words))), follow_up
        try:
            yield
        finally:
            self._words, self._follow_up = before

    def check(self, method: str, url: str, headers: Mapping[str, str], body: bytes) -> None:
        """Raises FetchError unless the request may be sent."""
        if len(body) > MAX_BODY_BYTES:
            raise FetchError("unsafe_request", "its body is too large for a query")
        try:
            request = Request.sent(method, url, headers, body)
        except LimitError as error:
            raise FetchError("unsafe_request", str(error)) from None
        script = ScriptEvidence(
            request, self._words, self._follow_up, self._queried, self._was_asked_by_get
        )
        if objection := check_script(script):
            raise FetchError("unsafe_request", f"the safety gate objects: {objection.cause}")
        if script.carries_query and script.is_post:
            self._queried.add(script.endpoint)
        elif script.carries_query:
            self._was_asked_by_get = True
