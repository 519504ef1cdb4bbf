"""Sending a recipe's request, with tokens and cookies as fresh as the source needs."""

from collections.abc import Iterable
from urllib.parse import unquote_plus

from formhunter.crawling.distinct import distinct_forms
from formhunter.errors import LimitError
from formhunter.forms import Form
from formhunter.net.answers import QUERY, answer_of
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.prequery import Decision, judge_form, link_acts
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.asking import (
    Values,
    constraints,
    fresh_submission,
    is_same_form,
    stored_submission,
)
from formhunter.recipes.fit import typed_words
from formhunter.recipes.parts import FormRequest
from formhunter.results import wall_of
from formhunter.results.failures import failure_of_wording
from formhunter.results.model import Answer
from formhunter.results.outline import outline_of
from formhunter.urls import site_of

_TOKEN_REFUSED = frozenset({400, 403, 419, 422, 440})


class Asker:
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
            forms = distinct_forms(site_of(request.page_url), answer.page)
        except LimitError as error:
            raise FetchError("past_limit", str(error)) from error
        known = forms.get(request.form_id)
        alike = [form for form in forms.values() if is_same_form(request, form, list(values))]
        for form in [known] if known else alike:
            decision = judge_form(form)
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
