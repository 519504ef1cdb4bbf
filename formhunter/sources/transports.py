"""The three ways to send a recipe's query: by its form, to its endpoint, or in a browser.

A transport sends requests and returns responses. Reading them is left to the source client.
This would be a whole transport, for a source that takes its query in a plain address:

    class AddressTransport:
        seen_form = None

        def __init__(self, session, address):
            self._session, self._address = session, address

        async def ask(self, values):
            return await self._session.get(f"{self._address}?{urlencode(values)}")

        async def turn(self, step, left, values):
            if step.url:
                return await self._session.get(step.url, stay_on=site_of(step.url))
            return await self.ask({**values, **step.values})

        async def fetch_form(self, values):
            return None

To add one, give its request a `kind` in `recipes.model`, and a case in `transport_for`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol
from urllib.parse import parse_qsl, urlsplit

from pydantic import ValidationError
from scrapy import Request
from scrapy.http.request import NO_CALLBACK

from formhunter.common.errors import LimitError
from formhunter.common.urls import origin_of, site_of
from formhunter.forms import Form, Submission
from formhunter.net.answers import QUERY, answer_of
from formhunter.net.browser import open_tab
from formhunter.net.browser.driver import Driver
from formhunter.net.failures import FetchError
from formhunter.net.session import STAY_ON, Session
from formhunter.prequery import Decision, judge_form, link_acts
from formhunter.prequery.page_forms import distinct_forms
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.freshness import typed_words
from formhunter.recipes.model import BrowserRequest, EndpointRequest, FormRequest
from formhunter.recipes.paging.links import address_of
from formhunter.recipes.paging.model import PAGE
from formhunter.recipes.paging.scrolling import grafted, read_or_nothing
from formhunter.recipes.paging.steps import BrowserView, Step
from formhunter.recipes.requests import (
    Values,
    acts,
    constraints,
    endpoint_submission,
    fresh_submission,
    is_same_form,
    stored_submission,
    with_page_slot,
)
from formhunter.results import wall_of
from formhunter.results.failures import failure_of_wording
from formhunter.results.model import Answer
from formhunter.results.outline import outline_of

_TOKEN_REFUSED = frozenset({400, 403, 419, 422, 440})


_GROWTH = 4
"""Each tab must press "load more" from the start, so each goes this many times as far."""


class SeenForm(NamedTuple):
    """A source's form as it was last fetched, with the safety gate's decision on it."""

    form: Form
    decision: Decision


class Transport(Protocol):
    """Sends the queries of one source. Its methods raise FetchError or StaleRecipeError."""

    @property
    def seen_form(self) -> SeenForm | None:
        """What `fetch_form` last returned."""

    async def ask(self, values: Values) -> Answer:
        """The first response to a query."""

    async def turn(self, step: Step, left: Answer, values: Values) -> Answer:
        """The response that `step` leads to from `left`, a response to the same query."""

    async def fetch_form(self, values: Values) -> SeenForm | None:
        """The form as it is now, which must still take `values` and pass the safety gate.

        A transport that uses no form sends nothing and returns None.
        """


def transport_for(session: Session, recipe: Recipe) -> Transport:
    match request := recipe.request:
        case FormRequest():
            return FormTransport(session, recipe, request)
        case EndpointRequest():
            return EndpointTransport(session, recipe, request)
        case BrowserRequest():
            return BrowserTransport(session, recipe, request)


def refuse_failure(answer: Answer) -> None:
    """Raise FetchError if the response is a login wall or has an error status."""
    if wall_of(answer) == "login_wall":
        raise FetchError("login_wall", "it asks for a login")
    if answer.status >= 300:
        raise FetchError(f"http_{answer.status}", f"it answers HTTP {answer.status}")


class FormTransport:
    """Submits a form, and fetches it again as often as its tokens need."""

    def __init__(self, session: Session, recipe: Recipe, request: FormRequest) -> None:
        self.seen_form: SeenForm | None = None
        self._session = session
        self._request = request
        self._recipe = recipe
        self._is_spent = False
        self._last_values: Values | None = None
        """The query that a site which keeps it in a cookie now holds."""

    async def ask(self, values: Values) -> Answer:
        return await self._submit(values, {})

    async def turn(self, step: Step, left: Answer, values: Values) -> Answer:
        if step.first_page:
            return await _tried_blindly(self, self._recipe, step, left, values)
        if step.url is None:
            paging = {str(step.at[-1]): step.values[PAGE]} if step.at else step.values
            return await self._submit(values, paging)
        if self._last_values != values and not self._carries_query(step, left, values):
            await self.ask(values)  # another query has taken its place in the cookie
        session, site = self._session, site_of(step.url)
        if step.headers:
            answer = await _send_as_script(session, step, left.page.url, step.headers, {})
        elif step.post:
            response = await session.submit(step.post, referer=left.page.url, meta={STAY_ON: site})
            answer = answer_of(response)
        else:
            answer = await session.get(step.url, referer=left.page.url, stay_on=site)
        return grafted(answer, left, self._recipe.layouts)

    def _carries_query(self, step: Step, left: Answer, values: Values) -> bool:
        """Whether the step's request has the whole query, and so needs nothing from the session."""
        texts = urlsplit(step.url or "").query, address_of(step) if step.post else ""
        sent = parse_qsl("&".join(texts), keep_blank_values=True, encoding=left.page.encoding)
        main = self._recipe.query_field
        wanted = {main: values.get(main, ""), **constraints(self._recipe, values)}
        return set(wanted.items()) <= set(sent)

    async def fetch_form(self, values: Values) -> SeenForm:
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
                self.seen_form, self._is_spent = SeenForm(form, decision), False
                return self.seen_form
        refuse_failure(answer)
        if failure_of_wording(answer, outline_of(answer.page)) == "unavailable":
            raise FetchError("error_page", "it says that it is unavailable")
        raise StaleRecipeError("form_changed")

    async def _submit(self, values: Values, paging: Values) -> Answer:
        if not self._needs_form():
            return await self._send(None, values, paging)
        if self.seen_form and not (self._is_spent and self._request.renew == "query"):
            was_used = self._is_spent
            answer = await self._send(self.seen_form, values, paging)
            if not (was_used and answer.status in _TOKEN_REFUSED):
                return answer
        return await self._send(await self.fetch_form(values), values, paging)

    def _needs_form(self) -> bool:
        """Whether the form must be fetched, for its tokens or for the safety gate.

        A recipe alone is not trusted to send a POST, or a request that looks as if it acts.
        """
        request = self._request
        if request.renew != "never" or request.method != "GET":
            return True
        return link_acts(stored_submission(request, self._recipe.base_values).url)

    async def _send(self, fresh: SeenForm | None, values: Values, paging: Values) -> Answer:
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
            referer=fresh.form.page_url if fresh else request.page_url,
            meta={QUERY: _query_words(self._recipe, values)},
        )
        return answer_of(response)


class EndpointTransport:
    """Sends the request that the page's script would send."""

    seen_form = None

    def __init__(self, session: Session, recipe: Recipe, request: EndpointRequest) -> None:
        self._session = session
        self._recipe = recipe
        self._request = request

    async def ask(self, values: Values) -> Answer:
        return await self._call(self._request, values, {})

    async def turn(self, step: Step, left: Answer, values: Values) -> Answer:
        request = self._request
        if step.first_page:
            return await _tried_blindly(self, self._recipe, step, left, values)
        if step.url:
            headers = {**step.headers, **request.headers}
            answer = await _send_as_script(self._session, step, request.page_url, headers, {})
            return grafted(answer, left, self._recipe.layouts)
        try:
            if step.at:
                request = with_page_slot(request, step.at, step.values[PAGE])
            return await self._call(request, values, step.values)
        except (LookupError, TypeError, ValidationError) as error:
            raise StaleRecipeError("paging_changed") from error

    async def fetch_form(self, values: Values) -> None:
        return None

    async def _call(self, request: EndpointRequest, values: Values, paging: Values) -> Answer:
        if acts(request.call):
            raise StaleRecipeError("form_changed")
        step = Step.sending(endpoint_submission(request, {**values, **paging}))
        meta = {QUERY: _query_words(self._recipe, values), STAY_ON: None}
        return await _send_as_script(self._session, step, request.page_url, request.headers, meta)


async def _send_as_script(
    session: Session,
    step: Step,
    page_url: str,
    given: Mapping[str, str],
    meta: Mapping[str, object],
) -> Answer:
    """Send a step's request as a script of the page at `page_url` would."""
    submission, headers = step.post or Submission("GET", step.url or ""), dict(given)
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
        meta={STAY_ON: site_of(submission.url), **meta},
    )
    return answer_of(await session.send(request))


async def _tried_blindly(
    transport: Transport, recipe: Recipe, step: Step, left: Answer, values: Values
) -> Answer:
    """The second page by a guessed parameter, or `left` unless that is shown to skip nothing."""

    def titles(answer: Answer) -> list[str]:
        return [record.title for record in read_or_nothing(answer.page, recipe.layouts).records]

    assert step.first_page
    second = await transport.turn(replace(step, first_page=None), left, values)
    if second.status != 200 or set(titles(second)) <= set(shown := titles(left)):
        return left
    return second if titles(await transport.turn(step.first_page, left, values)) == shown else left


class BrowserTransport:
    """Works the search in a browser tab, which is closed again before each call returns."""

    seen_form = None

    def __init__(self, session: Session, recipe: Recipe, request: BrowserRequest) -> None:
        self._session = session
        self._recipe = recipe
        self._request = request

    async def ask(self, values: Values) -> Answer:
        return (await self._views(values, 1))[0]

    async def turn(self, step: Step, left: Answer, values: Values) -> Answer:
        views: Sequence[BrowserView] = left.later if isinstance(left, BrowserView) else ()
        views = views or (await self._views(values, step.presses * _GROWTH))[step.presses :]
        # If the button brought nothing, the list is as it was.
        return replace(views[0], later=tuple(views[1:])) if views else left

    async def fetch_form(self, values: Values) -> None:
        return None

    async def _views(self, values: Values, most: int) -> list[BrowserView]:
        """What a new tab shows after the query and after each press, `most` views at most."""
        recipe, views = self._recipe, list[BrowserView]()
        words = [*typed_words(recipe, values), *constraints(recipe, values).values(), ""][0]
        try:
            async with open_tab(self._session, self._request.page_url) as tab:
                driver = Driver(tab, self._request.driver, self._session.classifier)
                answer: Answer | None = await driver.ask(values, words)
                while answer:
                    has_button = await driver.has_more_button()
                    view = BrowserView(answer.page, answer.query, has_button=has_button)
                    is_enough = len(views) + 1 >= most
                    # Only scrolling shows whether there is more, so that goes one view further.
                    answer = None if has_button and is_enough else await driver.more()
                    views.append(replace(view, may_scroll=bool(answer) and not has_button))
                    if is_enough:
                        break
        except FetchError as error:
            if error.reason == "form_vanished":
                raise StaleRecipeError("form_changed") from error
            raise
        return views


def _query_words(recipe: Recipe, values: Values) -> str | None:
    return " ".join(typed_words(recipe, values)) or None
