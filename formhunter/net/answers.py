"""From Scrapy's responses to the values that the readers take."""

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
