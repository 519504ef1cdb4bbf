"""The source client: it asks one source by its recipe, and pages through the results."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from scrapy.crawler import Crawler

from formhunter.forms import Form
from formhunter.net.addresses import AllowedHosts
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.recipes import Recipe, Sample, StaleRecipeError, freshness
from formhunter.recipes.answers import annotated
from formhunter.recipes.paging import LOST, Pager, Step, pager_for
from formhunter.recipes.requests import Values, complete
from formhunter.results.model import Answer, Record
from formhunter.results.records import Listing
from formhunter.sources.redaction import Redactor
from formhunter.sources.staleness import StalenessCheck
from formhunter.sources.transports import transport_for


@dataclass(frozen=True, slots=True)
class ResultPage:
    """One page of a query's records, with no session ID or token left in them."""

    records: tuple[Record, ...]
    total: int | None
    """As this page states it. Some sources count only as far as they have been paged."""
    has_next: bool


class SourceClient:
    """Asks one source by its recipe, in one session.

    Its methods raise FetchError for an outage, a wall, an error status or a list cut short, and
    StaleRecipeError if the source has changed.
    """

    def __init__(self, session: Session, recipe: Recipe, *, is_trusted: bool = False) -> None:
        """`is_trusted` spares the sample query that backs a doubtful response."""
        self.session = session
        self.recipe = recipe
        self._transport = transport_for(session, recipe)
        self._check = StalenessCheck(session, recipe, self._transport, is_trusted=is_trusted)
        self._redactor = Redactor()
        self._may_compare_links = not is_trusted

    async def pages(self, values: Values) -> AsyncGenerator[ResultPage]:
        """A query's result pages, each fetched when it is asked for.

        No hits are one page without records. A value that the form cannot take is an InputError.
        """
        values = complete(self.recipe, values)
        answer, listing = await self._check.first_page(values)
        if not listing.records:
            yield ResultPage((), 0, has_next=False)
            return
        async for page in self._pages_from(answer, listing, values):
            yield page

    async def form(self) -> Form | None:
        """The form as it is now, or None if the source is not asked by one."""
        seen = await self._transport.fetch_form(self.recipe.samples[0].values)
        return seen.form if seen else None

    async def check_samples(self, *, with_paging: bool = False) -> tuple[Sample, ResultPage]:
        """The first sample that the source still answers as it did, and its first page today.

        `with_paging` prefers a sample that had a next page, and fetches that page too.
        """
        samples = sorted(self.recipe.samples, key=lambda each: with_paging and not each.has_next)
        sample, answer, listing = await self._check.check_samples(samples)
        pages = self._pages_from(answer, listing, complete(self.recipe, sample.values))
        page = await anext(pages)
        if freshness.have_moved(sample, page.records):
            raise StaleRecipeError("layout_changed")
        if with_paging and sample.has_next and page.has_next and await anext(pages, None) is None:
            raise StaleRecipeError("paging_changed")
        return sample, page

    async def _pages_from(
        self, answer: Answer, listing: Listing, values: Values
    ) -> AsyncGenerator[ResultPage]:
        pager = pager_for(self.recipe, answer.page, listing)
        while pager.take(listing):
            step = pager.next(answer, listing)
            shown = annotated(self.recipe, answer.page, listing)
            records, total = pager.added(shown, listing.total)
            if listing.rows or listing.source == "json":
                await self._check.confirm_columns(records)
            records = await self._redact(records, values)
            if step is None and pager.may_hide_more(listing):
                try:
                    step = LOST if await self._check.has_lost_paging() else None
                except FetchError:
                    yield ResultPage(records, total, has_next=True)
                    raise
            yield ResultPage(records, total, has_next=step is not None)
            if step is None:
                return
            left = answer
            answer = await self._turn(step, left, values)
            if answer.status == 404 and not pager.expects_more:
                return
            listing = self._check.read(answer, is_first=False).listing
            if pager.went_astray(listing):
                raise StaleRecipeError("paging_changed")
            if pager.ends_early(listing):
                answer, listing = await self._turn_again(pager, step, left, values)

    async def _turn(self, step: Step, left: Answer, values: Values) -> Answer:
        if step == LOST:
            raise StaleRecipeError("paging_changed")
        return await self._transport.turn(step, left, values)

    async def _turn_again(
        self, pager: Pager, step: Step, left: Answer, values: Values
    ) -> tuple[Answer, Listing]:
        """Try once more for a page that the stated total promises."""
        if pager.is_at_first and step.url:  # the search behind the link may have expired
            left = await self._transport.ask(values)
            step = pager.next(left, self._check.read(left).listing) or step
        answer = await self._turn(step, left, values)
        listing = self._check.read(answer, is_first=False).listing
        if not pager.is_new(listing):
            raise FetchError("cut_short", pager.shortfall)
        return answer, listing

    async def _redact(self, records: tuple[Record, ...], values: Values) -> tuple[Record, ...]:
        """The records without secrets. If they cannot show what is one, a sample's links do."""
        redactor, cookies = self._redactor, self.session.cookie_values()
        redactor.learn(records)
        if self._may_compare_links and redactor.is_unsure(records, cookies):
            sample = max(self.recipe.samples, key=lambda each: len(each.titles))
            with suppress(FetchError, StaleRecipeError):  # then the value counts as a secret
                redactor.learn(await self._check.listed_records(sample))
                self._may_compare_links = False
        return redactor.redact(records, cookies, values.values())


@contextmanager
def open_client(crawler: Crawler, recipe: Recipe) -> Iterator[SourceClient]:
    """A source client with a session of its own."""
    trusted = crawler.settings.getlist("FORMHUNTER_PRIVATE_HOSTS")
    hosts = AllowedHosts.of_urls([recipe.request.page_url], trusted=trusted)
    with Session(crawler, hosts) as session:
        yield SourceClient(session, recipe)
