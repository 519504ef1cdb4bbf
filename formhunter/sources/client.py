"""The source client: it asks one source by its recipe, and pages through the results."""

from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from dataclasses import replace

from scrapy.crawler import Crawler

from formhunter.forms import Form
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.recipes import Recipe, Sample, StaleRecipeError, freshness
from formhunter.recipes.renames import renamed
from formhunter.recipes.requests import Values, complete
from formhunter.results.model import ResultPage
from formhunter.sources.deduplication import RecordDeduplicator
from formhunter.sources.fetcher import Fetched, PageFetcher
from formhunter.sources.listing import Effort, Listing
from formhunter.sources.walk import Walk

FULL_EFFORT = Effort()
GLANCE = Effort(proves=False, narrows=False)
"""One request for each page. An end that is in doubt stays unknown."""


class SourceClient:
    """Asks one source by its recipe, in one session.

    Its methods raise FetchError for an outage, a wall or an error status, and StaleRecipeError if
    the source has changed.
    """

    def __init__(self, session: Session, recipe: Recipe, *, is_trusted: bool = False) -> None:
        """`is_trusted` spares the sample query that backs a doubtful response, and retries."""
        self.session = session
        self.fetcher = PageFetcher(session, recipe, is_trusted=is_trusted)
        self.latest_sample: Fetched
        """The response behind the page that `check_samples` gave last. It is not redacted."""

    @property
    def recipe(self) -> Recipe:
        """The recipe, with what using it has shown. `Catalog.amend_recipe` stores that."""
        return self.fetcher.recipe

    def amend(self, **changes: object) -> None:
        """Change these keys of the recipe."""
        self.fetcher.amend(**changes)

    def walk(self, values: Values, effort: Effort = FULL_EFFORT) -> Walk:
        """A query's result pages, each fetched when it is asked for, and whether they are all.

        No hits are one page without records. A value that the form cannot take is an InputError.
        """
        return Walk(self.fetcher, complete(self.recipe, values), effort)

    async def pages(
        self, values: Values, effort: Effort = FULL_EFFORT
    ) -> AsyncGenerator[ResultPage]:
        """The pages of `walk`, the last of which says whether they are complete.

        Their records have the user's names for the columns.
        If records are known or likely to be missing, the last page is followed by a FetchError.
        """
        walk, page = self.walk(values, effort), ResultPage()
        async for page in walk:
            records = tuple(renamed(each, self.recipe.renames) for each in page.records)
            yield replace(page, records=records, is_complete=walk.completeness.is_complete)
        if walk.completeness.is_partial:
            raise FetchError("cut_short", walk.completeness.detail)
        if page.has_next:  # the way on has led to nothing
            yield ResultPage(total=page.total, is_complete=walk.completeness.is_complete)

    async def form(self) -> Form | None:
        """The form as it is now, or None if the source is not asked by one."""
        seen = await self.fetcher.transport.fetch_form(self.recipe.samples[0].values)
        return seen.form if seen else None

    async def check_samples(self, *, with_paging: bool = False) -> tuple[Sample, ResultPage]:
        """The first sample that the source still answers as it did, and its first page today.

        `with_paging` prefers a sample that had a next page, and fetches that page too.
        """
        fetcher = self.fetcher
        samples = sorted(self.recipe.samples, key=lambda each: with_paging and not each.has_next)
        sample, answer, as_read = await fetcher.check.check_samples(samples)
        values = complete(self.recipe, sample.values)
        listing = Listing(fetcher, values, RecordDeduplicator())
        self.latest_sample = await fetcher.prepare(answer, as_read, values)
        listing.start(self.latest_sample)
        page, step = listing.page, listing.step
        if freshness.have_moved(sample, page.records):
            raise StaleRecipeError("layout_changed")
        if with_paging and sample.has_next:
            is_due = len(page.records) < (page.total or 0)
            is_full = not page.total and len(page.records) == self.recipe.paging.size
            if step and not await listing.turn(GLANCE) and not step.is_guess:
                raise StaleRecipeError("paging_changed")
            if not step and is_due:
                raise StaleRecipeError("paging_changed")
            if not step and is_full:  # only other queries can show whether its pager is gone
                await anext(self.walk(values, Effort(narrows=False)))
        return sample, replace(page, has_next=step is not None)


@contextmanager
def open_client(crawler: Crawler, recipe: Recipe) -> Iterator[SourceClient]:
    """A source client with a session of its own."""
    with open_session(crawler, recipe) as session:
        yield SourceClient(session, recipe)


def open_session(crawler: Crawler, recipe: Recipe) -> Session:
    return Session.for_urls(crawler, [recipe.request.page_url])
