"""From Scrapy's responses to the values that the readers take."""

from collections.abc import Collection, Mapping

from scrapy.http import Response

from formhunter.page import Page
from formhunter.results.model import Answer

ANSWER = "formhunter_answer"
QUERY = "formhunter_query"
RAW = "formhunter_raw"
"""Marks a request for a file that is not a page, such as robots.txt."""
ANY_TYPE = "formhunter_any_type"
"""Marks a script's request, whose answer may be a page or a file."""

_SECRET_HEADERS = frozenset({"set-cookie"})
_CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_LONGEST_VALIDATOR = 200


def answer_of(response: Response) -> Answer:
    """The answer that WallMiddleware has decoded, so that no page is parsed twice."""
    answer: Answer = response.meta[ANSWER]
    return answer


def decode(response: Response, request_url: str, query: str | None) -> Answer:
    headers = {
        name.decode("latin-1").lower(): values[-1].decode("latin-1")
        for name, values in response.headers.items()
        if values
    }
    page = Page.from_bytes(response.url, response.body, headers.get("content-type"))
    public = {name: value for name, value in headers.items() if name not in _SECRET_HEADERS}
    return Answer(page, query, response.status, public, request_url)


def is_redirected(answer: Answer) -> bool:
    asked = answer.request_url or answer.page.url
    return asked.partition("#")[0] != answer.page.url.partition("#")[0]


def validators_of(answer: Answer, cookies: Collection[str]) -> dict[str, str]:
    """The headers by which a later request can ask whether the page has changed."""
    if is_redirected(answer):
        return {}
    return {
        name: value
        for name, value in answer.headers.items()
        if name in _CONDITIONS and _is_validator(value)
        # A page may change again within the second in which it was sent.
        if value != answer.headers.get("date")
        if not any(len(cookie) > 6 and cookie in value for cookie in cookies)
    }


def conditions_of(validators: Mapping[str, str]) -> dict[str, str]:
    """The headers of a conditional request."""
    known = {name.lower(): value for name, value in validators.items() if _is_validator(value)}
    return {header: known[name] for name, header in _CONDITIONS.items() if name in known}


def _is_validator(value: str) -> bool:
    return 0 < len(value) <= _LONGEST_VALIDATOR and value.isascii() and value.isprintable()
