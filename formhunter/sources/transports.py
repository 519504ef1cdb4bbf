"""The three ways to send a recipe's query: by its form, to its endpoint, or in a browser."""

from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, replace
from itertools import count
from urllib.parse import unquote_plus

from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from formhunter.common.errors import LimitError
from formhunter.common.urls import origin_of, site_of
from formhunter.forms import Form, Submission
from formhunter.net.answers import QUERY, answer_of
from formhunter.net.browser import open_tab
from formhunter.net.browser.driver import Driver, marked
from formhunter.net.failures import FetchError
from formhunter.net.session import STAY_ON, Session
from formhunter.page import Page
from formhunter.prequery import Decision, judge_form, link_acts
from formhunter.prequery.page_forms import distinct_forms
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.answers import annotated, read_answer_by
from formhunter.recipes.freshness import typed_words
from formhunter.recipes.model import BrowserRequest, EndpointRequest, FormRequest
from formhunter.recipes.requests import (
    Values,
    acts,
    constraints,
    endpoint_submission,
    fresh_submission,
    is_same_form,
    stored_submission,
)
from formhunter.results import wall_of
from formhunter.results.failures import failure_of_wording
from formhunter.results.model import Answer, Record
from formhunter.results.outline import outline_of
from formhunter.results.records import Listing
from formhunter.results.rendered import more_button

_TOKEN_REFUSED = frozenset({400, 403, 419, 422, 440})


class FormTransport:
    def __init__(self, session: Session, recipe: Recipe, request: FormRequest) -> None:
        self._session = session
        self._request = request
        self._recipe = recipe
        self._form: tuple[Form, Decision] | None = None
        self._is_spent = False
        self._last_values: Values | None = None
        """The query that a site which keeps it in a cookie now holds."""

    @property
    def has_visited(self) -> bool:
        return self._form is not None

    def has_seen(self, names: Iterable[str]) -> bool:
        """Whether the form had these fields when it was last fetched."""
        return self._form is not None and self._form[1].usable.issuperset(names)

    async def ask(self, values: Values, paging: Values | None = None) -> Answer:
        paging = paging or {}
        if not self._needs_form():
            return await self._send(None, values, paging)
        if self._form and not (self._is_spent and self._request.renew == "query"):
            was_used = self._is_spent
            answer = await self._send(self._form, values, paging)
            if not (was_used and answer.status in _TOKEN_REFUSED):
                return answer
        return await self._send(await self.visit(values), values, paging)

    async def follow(self, url: str, page: Page, values: Values) -> Answer:
        """Take the link to a next page."""
        address = unquote_plus(url, page.encoding)
        in_link = all(text in address for text in constraints(self._recipe, values).values())
        if self._last_values != values and not in_link:
            await self.ask(values)  # another query has taken its place in the cookie
        return await self._session.get(url, referer=page.url, stay_on=site_of(url))

    async def visit(self, values: Values) -> tuple[Form, Decision]:
        """Fetch the form again. It must still take `values`, and pass the gate."""
        request = self._request
        answer = await self._session.get(request.page_url)
        if answer.status in (404, 410):
            raise StaleRecipeError("form_changed")
        try:
            forms = distinct_forms(site_of(request.page_url), answer.page, self._session.classifier)
        except LimitError as error:
            raise FetchError("past_limit", str(error)) from error
        known = forms.get(request.form_id)
        alike = [form for form in forms.values() if is_same_form(request, form, list(values))]
        for form in [known] if known else alike:
            decision = judge_form(form, self._session.classifier)
            if decision.searchable and decision.usable.issuperset(values):
                self._form, self._is_spent = (form, decision), False
                return self._form
        refuse_failure(answer)
        if failure_of_wording(answer, outline_of(answer.page)) == "unavailable":
            raise FetchError("error_page", "it says that it is unavailable")
        raise StaleRecipeError("form_changed")

    async def last_form(self, values: Values) -> Form:
        return (self._form or await self.visit(values))[0]

    def _needs_form(self) -> bool:
        """A recipe's word is not enough to send a POST, or a request that looks as if it acts."""
        request = self._request
        if request.renew != "never" or request.method != "GET":
            return True
        return link_acts(stored_submission(request, self._recipe.base_values).url)

    async def _send(
        self, fresh: tuple[Form, Decision] | None, values: Values, paging: Values
    ) -> Answer:
        request = self._request
        if fresh:
            form, decision = fresh
            if not decision.usable.issuperset(values):
                raise StaleRecipeError("form_changed")
            submission = fresh_submission(form, decision.submitter, values, paging)
        else:
            submission = stored_submission(request, {**values, **paging})
        self._is_spent, self._last_values = True, values
        response = await self._session.submit(
            submission,
            referer=fresh[0].page_url if fresh else request.page_url,
            meta={QUERY: " ".join(typed_words(self._recipe, values)) or None},
        )
        return answer_of(response)


def refuse_failure(answer: Answer) -> None:
    if wall_of(answer) == "login_wall":
        raise FetchError("login_wall", "it asks for a login")
    if answer.status >= 300:
        raise FetchError(f"http_{answer.status}", f"it answers HTTP {answer.status}")


class EndpointTransport:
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


_GROWTH = 4
"""Each tab must press "load more" from the start, so each goes this many times as far."""


@dataclass(frozen=True, slots=True)
class Shown(Answer):
    has_more: bool = False


class BrowserTransport:
    def __init__(self, session: Session, recipe: Recipe, request: BrowserRequest) -> None:
        self._session = session
        self._recipe = recipe
        self._request = request

    async def ask(self, values: Values) -> Shown:
        return (await self._views(values, 1))[0]

    async def additions(
        self, values: Values, answer: Answer, listing: Listing
    ) -> AsyncIterator[tuple[tuple[Record, ...], int | None, bool]]:
        """From the first answer on: the records that each press adds, the total, and any more."""
        known: set[tuple[str, str]] = set()
        waiting: list[Shown] = []
        has_more = isinstance(answer, Shown) and answer.has_more
        for seen in count(1):
            shown = annotated(self._recipe, answer.page, listing)
            if not (records := tuple(r for r in shown if (r.title, r.text) not in known)):
                break
            known.update((record.title, record.text) for record in records)
            yield records, listing.total, has_more
            if not has_more:
                return
            if not (waiting := waiting or (await self._views(values, seen * _GROWTH))[seen:]):
                break
            total, answer = listing.total, (view := waiting.pop(0))
            listing = read_answer_by(self._recipe, view, may_be_own_page=False).listing
            listing, has_more = replace(listing, total=listing.total or total), view.has_more
        if len(known) < (listing.total or 0):
            raise FetchError("cut_short", f"it shows only {len(known)} of the hits that it states")

    async def _views(self, values: Values, most: int) -> list[Shown]:
        recipe, views = self._recipe, list[Shown]()
        words = [*typed_words(recipe, values), *constraints(recipe, values).values(), ""][0]
        try:
            async with open_tab(self._session, self._request.page_url) as tab:
                driver = Driver(tab, self._request.driver, self._session.classifier)
                answer: Answer | None = await driver.ask(values, words)
                while answer:
                    has_more = more_button(await marked(tab)) is not None
                    views.append(Shown(answer.page, answer.query, has_more=has_more))
                    answer = await driver.more() if has_more and len(views) < most else None
        except FetchError as error:
            if error.reason == "form_vanished":
                raise StaleRecipeError("form_changed") from error
            raise
        return views
