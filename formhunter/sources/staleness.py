"""Deciding whether a recipe is stale, from the responses and from asking its samples again.

A source that has changed seldom fails outright. It answers "no results", ignores the query, or
moves a column. So a doubtful response is believed only if a sample still finds what it found when
the recipe was learned. The signs of doubt are the plain functions in `recipes.freshness`.
"""

from collections.abc import Sequence

from formhunter.common.errors import LimitError
from formhunter.common.text import mentions
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.page.visible import text_of
from formhunter.recipes import Recipe, Sample, StaleRecipeError, freshness
from formhunter.recipes.requests import Values, complete, constraints
from formhunter.recipes.result_page import annotated, read_result_page
from formhunter.results.failures import failure_of_wording
from formhunter.results.model import Answer, Record, ResultPage
from formhunter.results.outline import outline_of
from formhunter.sources.transports import Transport, refuse_failure

_SAMPLES_TRIED = 3
_TRUSTED_REQUESTS = 50
"""For how many requests a sample vouches for a source, which may change during a harvest."""


class StalenessCheck:
    """Reads one source's responses by its recipe. Raises StaleRecipeError if it no longer fits."""

    def __init__(
        self, session: Session, recipe: Recipe, transport: Transport, *, is_trusted: bool
    ) -> None:
        self._session = session
        self._recipe = recipe
        self._transport = transport
        self._trusted_until = session.requests + _TRUSTED_REQUESTS if is_trusted else 0
        self._columns_trusted_until = 0
        self.samples_checked = 0
        """How often a sample has shown that the source is up."""

    async def first_page(
        self, values: Values, *, is_sample: bool = False
    ) -> tuple[Answer, ResultPage]:
        """The first response to a query, and its records, once they can be believed."""
        recipe, typed = self._recipe, freshness.typed_words(self._recipe, values)
        answer, result_page = await self._ask_with_cookies(values)
        await self._confirm_encoding(values, answer.page)
        form = freshness.shown_form(recipe, values, answer.page)
        doubted = result_page
        if doubted.rows and freshness.are_recommendations(recipe, result_page, typed):
            result_page = ResultPage(says_empty=True, frame=doubted.frame)
        is_record_page = result_page.is_record_page
        is_at_record = is_record_page and freshness.is_record_address(recipe, answer.page.url)
        is_trusted = is_sample or is_at_record or self._session.requests < self._trusted_until
        if not is_trusted and (
            is_record_page or not freshness.is_convincing(recipe, result_page, typed, form)
        ):
            await self.check_samples(recipe.samples, doubted)
        if form is None and not is_at_record:
            await self._confirm_fields(values)
        if not result_page.records:
            _confirm_empty(recipe, answer, result_page)
        return answer, result_page

    async def check_samples(
        self, samples: Sequence[Sample], doubted: ResultPage | None = None
    ) -> tuple[Sample, Answer, ResultPage]:
        """The first sample that still finds records, if they are like those that it found before.

        `doubted` is what another query found. If a sample finds the same, queries are ignored.
        """
        for sample in samples[:_SAMPLES_TRIED]:
            values = complete(self._recipe, sample.values)
            answer, result_page = await self.first_page(values, is_sample=True)
            if result_page.records:
                if fault := freshness.sample_fault(sample, result_page, doubted or ResultPage()):
                    raise StaleRecipeError(fault)
                self._trusted_until = self._session.requests + _TRUSTED_REQUESTS
                self.samples_checked += 1
                return sample, answer, result_page
        raise StaleRecipeError("samples_lost")

    def read(self, answer: Answer, *, is_first: bool = True) -> ResultPage:
        """A response as the recipe reads it. An error page raises, and is never "no hits"."""
        try:
            result_page = read_result_page(self._recipe, answer, may_be_own_page=is_first)
        except LimitError as error:
            raise FetchError("past_limit", str(error)) from error
        is_bare = answer.status < 300 and not result_page.records
        if is_bare and freshness.declared_error(answer) not in (None, self._recipe.empty_error):
            raise FetchError("error_page", "it answers with an error")
        if answer.status == self._recipe.empty.status and freshness.has_empty_notice(
            self._recipe, result_page
        ):
            return result_page
        if is_first and answer.status in (404, 405, 410):
            raise StaleRecipeError("form_changed" if answer.status == 405 else "action_moved")
        if answer.status >= 300 or result_page.is_record_page or not result_page.records:
            refuse_failure(answer)
            is_unexplained = not (result_page.says_empty or result_page.records)
            if is_unexplained and failure_of_wording(answer, outline_of(answer.page)):
                raise FetchError("error_page", "it answers with an error page")
        return result_page

    async def confirm_columns(self, records: Sequence[Record]) -> None:
        """Raise if fields are missing or misplaced here, and in a sample's records too.

        These records may simply lack a field, but those of a sample are known to have it.
        """
        lost = freshness.lost_fields(self._recipe, records)
        is_doubtful = lost or freshness.look_misplaced(self._recipe, records)
        if not is_doubtful or self._session.requests < self._columns_trusted_until:
            return
        sample = next(sample for sample in self._recipe.samples if sample.filled)
        found = await self.listed_records(sample)
        is_lost = found and lost & freshness.lost_fields(self._recipe, found)
        if is_lost or freshness.have_moved(sample, found):
            raise StaleRecipeError("layout_changed")
        self._columns_trusted_until = self._session.requests + _TRUSTED_REQUESTS

    async def listed_records(self, sample: Sample) -> tuple[Record, ...]:
        """The records that a sample lists today. A record page counts as none."""
        answer = await self._transport.ask(sample.values)
        result_page = self.read(answer)
        return annotated(self._recipe, answer.page, result_page) if result_page.is_list else ()

    async def _ask_with_cookies(self, values: Values) -> tuple[Answer, ResultPage]:
        """Ask, and if the response is in doubt, fetch the form for its cookies and ask again.

        Most sites that set cookies do without them, so the form is not fetched at first.
        """
        answer = await self._transport.ask(values)
        if self._recipe.request.cookies and self._transport.seen_form is None:
            try:
                result_page = self.read(answer)
                typed = freshness.typed_words(self._recipe, values)
                if result_page.records or freshness.echoes(
                    freshness.shown_form(self._recipe, values, answer.page), typed
                ):
                    return answer, result_page
            except (FetchError, StaleRecipeError):
                pass
            await self._transport.fetch_form(values)
            answer = await self._transport.ask(values)
        return answer, self.read(answer)

    async def _confirm_encoding(self, values: Values, page: Page) -> None:
        """Raise if the form has another encoding now: the query would merely find nothing."""
        request = self._recipe.request
        is_ascii = all(value.isascii() for value in values.values())
        if request.renew != "never" or is_ascii or page.encoding == request.encoding:
            return
        seen = self._transport.seen_form or await self._transport.fetch_form(values)
        if seen and seen.form.encoding != request.encoding:
            raise StaleRecipeError("form_changed")

    async def _confirm_fields(self, values: Values) -> None:
        """Raise if the form has lost a field of the query. Samples vouch for the main one only."""
        names = constraints(self._recipe, values).keys() - {self._recipe.query_field}
        seen = self._transport.seen_form
        if names and not (seen and seen.decision.usable.issuperset(names)):
            await self._transport.fetch_form(values)


def _confirm_empty(recipe: Recipe, answer: Answer, result_page: ResultPage) -> None:
    """Raise unless an answer in which the recipe reads no records really has none."""
    if result_page.says_empty or freshness.has_empty_notice(recipe, result_page):
        return
    if result_page.total or recipe.empty.says:
        raise StaleRecipeError("layout_changed")
    query = answer.query or ""
    links = (text_of(link) for link in answer.page.root.iter("a"))
    if freshness.is_fuller_than_empty(recipe, result_page) and any(
        mentions(text, query) for text in links
    ):
        raise StaleRecipeError("layout_changed")
