"""Following a planner's steps on a live source."""

import logging
from collections.abc import AsyncIterator

from formhunter.crawling.replay import Replay, ResultPage
from formhunter.harvesting import Entry, Planner, Scope, Step
from formhunter.harvesting.asking import values_of
from formhunter.net.failures import FetchError
from formhunter.recipes import StaleRecipeError
from formhunter.results.model import Record

logger = logging.getLogger(__name__)

_MAYBE_THE_QUERY = ("http_", "error_page", "timeout", "too_large", "past_limit", "connection_lost")
_FAILURES_IN_A_ROW = 4
_PAGING_FAULTS = 3


class Harvester:
    def __init__(self, replay: Replay, scope: Scope) -> None:
        self.planner = Planner(scope)
        self.pages_read = 0
        self.failures = 0
        self._cuts: list[FetchError] = []
        self._replay = replay
        self._is_one_query = scope.only is not None
        self._failures_in_a_row = 0
        self._paging_faults = 0
        self._has_paged = False
        self._pages: AsyncIterator[ResultPage]

    async def records(self) -> AsyncIterator[Record]:
        """Each once. Raises FetchError or StaleRecipeError when the source is at fault."""
        while step := self.planner.step:
            for record in self.planner.observe(await self._answer(step)):
                yield record
            if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
                await self._check_source()
        if self._failures_in_a_row:
            await self._check_source()
        if self._cuts and self._is_one_query:
            raise self._cuts[0]

    async def _answer(self, step: Step) -> Entry:
        if step.page == 1:
            self._pages = self._replay.pages(values_of(self._replay.recipe, step.query))
        try:
            page = await anext(self._pages, ResultPage((), None, False))
        except (FetchError, StaleRecipeError) as error:
            if error.reason == "cut_short" and isinstance(error, FetchError):
                self._note_cut(error)
                return Entry(step)
            if not self._may_blame_query(error, step):
                raise
            logger.info("Page %d of the query %r failed: %s", step.page, step.query.words, error)
            self.failures += 1
            # Other queries would go on passing, with records that are misread.
            is_grave = error.reason == "layout_changed"
            self._failures_in_a_row += _FAILURES_IN_A_ROW if is_grave else 1
            return Entry(step, failed=True)
        self.pages_read += 1
        self._failures_in_a_row = 0
        self._has_paged |= step.page > 1
        return Entry(step, page.records, page.total, page.has_next)

    def _note_cut(self, error: FetchError) -> None:
        if not (self._cuts or self._is_one_query):
            logger.warning("The source cuts lists short of their stated totals; asking for others")
        self._cuts.append(error)
        self.failures += 1

    def _may_blame_query(self, error: FetchError | StaleRecipeError, step: Step) -> bool:
        """Sources answer an empty query, a wildcard or too deep a page in all manner of ways."""
        if self._is_one_query:
            return False
        if isinstance(error, FetchError):
            return error.reason.startswith(_MAYBE_THE_QUERY)
        self._paging_faults += step.page > 1
        return self._has_paged or self._paging_faults < _PAGING_FAULTS

    async def _check_source(self) -> None:
        """Ask what the recipe was learned from. If that fails too, the source is at fault."""
        for sample in self._replay.recipe.samples:
            if (await anext(self._replay.pages(sample.values))).records:
                self._failures_in_a_row = 0
                return
        raise StaleRecipeError("samples_lost")
