"""Sending the request that a page's script would, without the page."""

from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from formhunter.forms import Submission
from formhunter.net.answers import QUERY, answer_of
from formhunter.net.session import STAY_ON, Session
from formhunter.page import Page
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.asking import Values
from formhunter.recipes.endpoint_requests import acts, endpoint_submission
from formhunter.recipes.fit import typed_words
from formhunter.recipes.parts import EndpointRequest
from formhunter.results.model import Answer
from formhunter.urls import origin_of, site_of


class EndpointAsker:
    def __init__(self, session: Session, recipe: Recipe, request: EndpointRequest) -> None:
        self._session = session
        self._recipe = recipe
        self._request = request

    async def ask(self, values: Values, paging: Values | None = None) -> Answer:
        if acts(self._request.call):
            raise StaleRecipeError("form_changed")
        submission = endpoint_submission(self._request, {**values, **(paging or {})})
        return await self._send(submission, values)

    async def follow(self, url: str, page: Page, values: Values) -> Answer:
        return await self._send(Submission("GET", url), values, stay_on=site_of(url))

    async def _send(
        self, submission: Submission, values: Values, stay_on: str | None = None
    ) -> Answer:
        page_url, headers = self._request.page_url, dict(self._request.headers)
        is_abroad = origin_of(page_url) != origin_of(submission.url)
        if not is_abroad:
            headers["Referer"] = page_url
        if is_abroad or submission.method != "GET":
            headers["Origin"] = origin_of(page_url)
        if submission.content_type:
            headers["Content-Type"] = submission.content_type
        request = Request(
            submission.url,
            NO_CALLBACK,
            submission.method,
            headers,
            submission.body,
            meta={QUERY: " ".join(typed_words(self._recipe, values)) or None, STAY_ON: stay_on},
        )
        return answer_of(await self._session.send(request))
