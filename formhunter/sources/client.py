"""Asking a source by its recipe, and paging through what it answers."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from scrapy.crawler import Crawler

from formhunter.common.errors import LimitError
from formhunter.demo.hosting import practice_site_at
from formhunter.forms import Form
from formhunter.net.addresses import AllowedHosts
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.page import Page
from formhunter.recipes import Recipe, StaleRecipeError, freshness
from formhunter.recipes.answers import annotated, read_answer_by, settle_empty
from formhunter.recipes.model import PAGE
from formhunter.recipes.paging import Pager, Step
from formhunter.recipes.reading import Sheet
from formhunter.recipes.requests import Values, complete, constraints
from formhunter.results.failures import failure_of_wording
from formhunter.results.model import Answer, Record
from formhunter.results.outline import outline_of
from formhunter.results.records import Listing
from formhunter.sources.transports import (
    BrowserTransport,
    EndpointTransport,
    FormTransport,
    refuse_failure,
)

_SAMPLES_TRIED = 3
_TRUSTED_REQUESTS = 50
"""How long a sample's answer vouches for a source, which may change during a harvest."""


@dataclass(frozen=True, slots=True)
class ResultPage:
    records: tuple[Record, ...]
    total: int | None
    """As this page states it. Some sources count only as far as they have been paged."""
    has_next: bool


@contextmanager
def open_replay(
    crawler: Crawler, recipe: Recipe, *, time_limit: float | None = None
) -> Iterator["SourceClient"]:
    url = recipe.request.page_url
    reach = AllowedHosts.of_urls(
        [url], trusted=crawler.settings.getlist("FORMHUNTER_PRIVATE_HOSTS")
    )
    with practice_site_at(url), Session(crawler, reach, time_limit=time_limit) as session:
        yield SourceClient(session, recipe)


def _asker_for(
    session: Session, recipe: Recipe
) -> FormTransport | EndpointTransport | BrowserTransport:
    request = recipe.request
    if request.kind == "endpoint":
        return EndpointTransport(session, recipe, request)
    if request.kind == "browser":
        return BrowserTransport(session, recipe, request)
    return FormTransport(session, recipe, request)


class SourceClient:
    def __init__(self, session: Session, recipe: Recipe, *, is_trusted: bool = False) -> None:
        """`is_trusted` spares the sample query that backs a doubtful answer."""
        self.session = session
        self.recipe = recipe
        self._asker = _asker_for(session, recipe)
        self._trusted_until = session.requests + _TRUSTED_REQUESTS if is_trusted else 0
        self._columns_trusted_until = 0
        self._is_paging_lost: bool | None = None

    async def form(self) -> Form | None:
        """The form, if the source is asked by one, as it is now. Raises as `pages` does."""
        if not isinstance(self._asker, FormTransport):
            return None
        form, _ = await self._asker.visit(self.recipe.samples[0].values)
        return form

    async def pages(self, values: Values) -> AsyncIterator[ResultPage]:
        """The answer to a query, page by page. No hits are one page without records.

        Raises FetchError for an outage, a wall, an error status or a list cut short,
        StaleRecipeError if the source has changed, and InputError for a value that its form
        cannot take.
        """
        values = complete(self.recipe, values)
        answer, listing = await self._first_page(values)
        if not listing.records:
            yield ResultPage((), 0, has_next=False)
            return
        if not isinstance(self._asker, BrowserTransport):
            async for page in self._linked_pages(values, answer, listing):
                yield page
            return
        async for records, total, has_more in self._asker.additions(values, answer, listing):
            await self._confirm_columns(records)
            yield ResultPage(records, total, has_more)

    async def _linked_pages(
        self, values: Values, answer: Answer, listing: Listing
    ) -> AsyncIterator[ResultPage]:
        pager = Pager(self.recipe, answer.page, listing)
        while pager.take(listing):
            step = pager.step(answer.page, listing)
            records = annotated(self.recipe, answer.page, listing)
            if listing.rows or listing.source == "json":
                await self._confirm_columns(records)
            if step is None and pager.may_hide_more(listing):
                try:
                    step = Step() if await self._has_lost_paging() else None
                except FetchError:
                    yield ResultPage(records, listing.total, has_next=True)
                    raise
            yield ResultPage(records, listing.total, has_next=step is not None)
            if step is None:
                return
            left = answer.page
            answer = await self._turn(step, left, values)
            if answer.status == 404 and not pager.expects_more:
                return
            listing = self._read(answer, is_first=False).listing
            if pager.expects_more and not (listing.records or listing.says_empty):
                raise StaleRecipeError("paging_changed")
            is_repeated = pager.is_at_first and listing.records and not pager.is_new(listing)
            if is_repeated and self._is_paged_by_slot():
                raise StaleRecipeError("paging_changed")
            if not listing.records and pager.is_far_from_total:
                answer, listing = await self._turn_again(pager, step, left, values)

    def _is_paged_by_slot(self) -> bool:
        """No link vouches for such a next page: an endpoint just ignores an old parameter."""
        request = self.recipe.request
        return request.kind == "endpoint" and PAGE in request.slots

    async def _turn_again(
        self, pager: Pager, step: Step, page: Page, values: Values
    ) -> tuple[Answer, Listing]:
        if pager.is_at_first and step.url:  # the search behind the link may have expired
            first = await self._asker.ask(values)
            step, page = pager.step(first.page, self._read(first).listing) or step, first.page
        answer = await self._turn(step, page, values)
        listing = self._read(answer, is_first=False).listing
        if not pager.is_new(listing):
            detail = f"its list was cut short, far below the {pager.total} hits that it states"
            raise FetchError("cut_short", detail)
        return answer, listing

    async def _has_lost_paging(self) -> bool:
        """Whether samples that had a next page are still full, and now have none."""
        if self._is_paging_lost is None:
            is_lost = False
            for sample in [s for s in self.recipe.samples if s.has_next][:_SAMPLES_TRIED]:
                answer = await self._asker.ask(sample.values)
                listing = self._read(answer).listing
                pager = Pager(self.recipe, answer.page, listing)
                if pager.take(listing) and pager.step(answer.page, listing):
                    is_lost = False
                    break
                is_lost |= pager.may_hide_more(listing)
            self._is_paging_lost = is_lost
        return self._is_paging_lost

    async def _confirm_columns(self, records: tuple[Record, ...]) -> None:
        """These records may simply lack a field; those of a sample are known to have it."""
        lost = freshness.lost_fields(self.recipe, records)
        is_doubtful = lost or freshness.look_misplaced(self.recipe, records)
        if not is_doubtful or self.session.requests < self._columns_trusted_until:
            return
        sample = next(sample for sample in self.recipe.samples if sample.filled)
        answer = await self._asker.ask(sample.values)
        sheet = self._read(answer)
        found = () if sheet.is_own_page else annotated(self.recipe, answer.page, sheet.listing)
        is_lost = found and lost & freshness.lost_fields(self.recipe, found)
        if is_lost or freshness.have_moved(sample, found):
            raise StaleRecipeError("layout_changed")
        self._columns_trusted_until = self.session.requests + _TRUSTED_REQUESTS

    async def _first_page(self, values: Values) -> tuple[Answer, Listing]:
        recipe, typed = self.recipe, freshness.typed_words(self.recipe, values)
        answer, sheet = await self._ask_with_cookies(values)
        await self._confirm_encoding(values, answer.page)
        form = freshness.shown_form(recipe, values, answer.page)
        doubted = sheet.listing
        if doubted.rows and freshness.are_recommendations(recipe, sheet, typed):
            sheet = replace(sheet, listing=Listing(says_empty=True))
        is_at_record = sheet.is_own_page and freshness.is_record_address(recipe, answer.page.url)
        if not is_at_record and (
            sheet.is_own_page or not freshness.is_convincing(recipe, sheet, typed, form)
        ):
            await self._confirm_recipe(doubted)
        if form is None and not is_at_record:
            await self._confirm_fields(values)
        if not sheet.listing.records:
            settle_empty(recipe, answer, sheet)
        return answer, sheet.listing

    async def _ask_with_cookies(self, values: Values) -> tuple[Answer, Sheet]:
        """Most sites that set cookies do without them, so the visit is made only when in doubt."""
        answer = await self._asker.ask(values)
        asker = self._asker
        if (
            isinstance(asker, FormTransport)
            and self.recipe.request.cookies
            and not asker.has_visited
        ):
            try:
                sheet = self._read(answer)
                typed = freshness.typed_words(self.recipe, values)
                if sheet.listing.records or freshness.echoes(
                    freshness.shown_form(self.recipe, values, answer.page), typed
                ):
                    return answer, sheet
            except (FetchError, StaleRecipeError):
                pass
            await asker.visit(values)
            answer = await self._asker.ask(values)
        return answer, self._read(answer)

    def _read(self, answer: Answer, *, is_first: bool = True) -> Sheet:
        try:
            sheet = read_answer_by(self.recipe, answer, may_be_own_page=is_first)
        except LimitError as error:
            raise FetchError("past_limit", str(error)) from error
        is_bare = answer.status < 300 and not sheet.listing.records
        if is_bare and freshness.declared_error(answer) not in (None, self.recipe.empty_error):
            raise FetchError("error_page", "it answers with an error")
        if answer.status == self.recipe.empty.status and freshness.has_empty_notice(
            self.recipe, sheet
        ):
            return sheet
        if is_first and answer.status in (404, 405, 410):
            raise StaleRecipeError("form_changed" if answer.status == 405 else "action_moved")
        if answer.status >= 300 or sheet.is_own_page or not sheet.listing.records:
            refuse_failure(answer)
            is_unexplained = not (sheet.listing.says_empty or sheet.listing.records)
            if is_unexplained and failure_of_wording(answer, outline_of(answer.page)):
                raise FetchError("error_page", "it answers with an error page")
        return sheet

    async def _confirm_recipe(self, doubted: Listing) -> None:
        """Ask what has been asked before. If that is answered as before, the recipe fits."""
        if self.session.requests < self._trusted_until:
            return
        for sample in self.recipe.samples[:_SAMPLES_TRIED]:
            sheet = self._read(await self._asker.ask(sample.values))
            if sheet.listing.records and not freshness.has_empty_notice(self.recipe, sheet):
                if fault := freshness.sample_fault(sample, sheet.listing, doubted):
                    raise StaleRecipeError(fault)
                self._trusted_until = self.session.requests + _TRUSTED_REQUESTS
                return
            if sheet.listing.total:
                raise StaleRecipeError("layout_changed")
        raise StaleRecipeError("samples_lost")

    async def _confirm_encoding(self, values: Values, page: Page) -> None:
        """A query in another encoding than the site now reads would merely find nothing."""
        request = self.recipe.request
        if not isinstance(self._asker, FormTransport):
            return
        if request.renew != "never" or all(value.isascii() for value in values.values()):
            return
        is_doubtful = page.encoding != request.encoding
        if is_doubtful and (await self._asker.last_form(values)).encoding != request.encoding:
            raise StaleRecipeError("form_changed")

    async def _confirm_fields(self, values: Values) -> None:
        """The samples vouch for the main field alone; the form's page does for the others."""
        names = constraints(self.recipe, values).keys() - {self.recipe.query_field}
        if names and isinstance(self._asker, FormTransport) and not self._asker.has_seen(names):
            await self._asker.visit(values)

    async def _turn(self, step: Step, page: Page, values: Values) -> Answer:
        assert not isinstance(self._asker, BrowserTransport)
        if step.values:
            return await self._asker.ask(values, step.values)
        if step.url is None:
            raise StaleRecipeError("paging_changed")
        return await self._asker.follow(step.url, page, values)
