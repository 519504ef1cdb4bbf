"""The source client: it asks one source by its recipe, and pages through the results."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from scrapy.crawler import Crawler

from formhunter.forms import Form
from formhunter.net.addresses import AllowedHosts
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.recipes import Recipe, Sample, StaleRecipeError, freshness
from formhunter.recipes.paging import LOST, Pager, Step, pager_for
from formhunter.recipes.requests import Values, complete
from formhunter.recipes.result_page import annotated
from formhunter.results.model import Answer, Record, ResultPage
from formhunter.sources.redaction import Redactor
from formhunter.sources.staleness import StalenessCheck
from formhunter.sources.transports import transport_for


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
        """A query's result pages, each fetched when it is asked for, and free of secrets.

        No hits are one page without records. A value that the form cannot take is an InputError.
        """
        values = complete(self.recipe, values)
        answer, result_page = await self._check.first_page(values)
        if not result_page.records:
            yield ResultPage(total=0, says_empty=True, source=result_page.source)
            return
        async for page in self._pages_from(answer, result_page, values):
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
        sample, answer, result_page = await self._check.check_samples(samples)
        pages = self._pages_from(answer, result_page, complete(self.recipe, sample.values))
        page = await anext(pages)
        if freshness.have_moved(sample, page.records):
            raise StaleRecipeError("layout_changed")
        if with_paging and sample.has_next and page.has_next and await anext(pages, None) is None:
            raise StaleRecipeError("paging_changed")
        return sample, page

    async def _pages_from(
        self, answer: Answer, result_page: ResultPage, values: Values
    ) -> AsyncGenerator[ResultPage]:
        pager = pager_for(self.recipe, answer.page, result_page)
        while pager.take(result_page):
            step = pager.next(answer, result_page)
            shown = annotated(self.recipe, answer.page, result_page)
            records, total = pager.added(shown, result_page.total)
            if result_page.rows or result_page.source == "json":
                await self._check.confirm_columns(records)
            # Made anew, so that no element and nothing unredacted leaves the client.
            redacted = ResultPage(
                await self._redact(records, values),
                total,
                is_record_page=result_page.is_record_page,
                source=result_page.source,
            )
            if step is None and pager.may_hide_more(result_page):
                try:
                    step = LOST if await self._check.has_lost_paging() else None
                except FetchError:
                    yield replace(redacted, has_next=True)
                    raise
            yield replace(redacted, has_next=step is not None)
            if step is None:
                return
            left = answer
            answer = await self._turn(step, left, values)
            if answer.status == 404 and not pager.expects_more:
                return
            result_page = self._check.read(answer, is_first=False)
            if pager.went_astray(result_page):
                raise StaleRecipeError("paging_changed")
            if pager.ends_early(result_page):
                answer, result_page = await self._turn_again(pager, step, left, values)

    async def _turn(self, step: Step, left: Answer, values: Values) -> Answer:
        if step == LOST:
            raise StaleRecipeError("paging_changed")
        return await self._transport.turn(step, left, values)

    async def _turn_again(
        self, pager: Pager, step: Step, left: Answer, values: Values
    ) -> tuple[Answer, ResultPage]:
        """Try once more for a page that the stated total promises."""
        if pager.is_at_first and step.url:  # the search behind the link may have expired
            left = await self._transport.ask(values)
            step = pager.next(left, self._check.read(left)) or step
        answer = await self._turn(step, left, values)
        result_page = self._check.read(answer, is_first=False)
        if not pager.is_new(result_page):
            raise FetchError("cut_short", pager.shortfall)
        return answer, result_page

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
