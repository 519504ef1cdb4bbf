"""One pass through the result pages of one query."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from formhunter.net.failures import FetchError
from formhunter.page import Page
from formhunter.recipes import StaleRecipeError
from formhunter.recipes.freshness import typed_words
from formhunter.recipes.paging.pager import Pager, Step
from formhunter.recipes.requests import Values
from formhunter.results.model import Answer, Record, ResultPage
from formhunter.sources.completeness import Tally
from formhunter.sources.deduplication import RecordDeduplicator
from formhunter.sources.fetcher import Fetched, PageFetcher

_IDLE_PAGES = 5
"""So many pages in a row with no new row show that a listing goes round in circles."""
_EMPTY_PAGES = 3
_STEADINESS_CHECKS = 3
"""Rows in a random order may come the same way again by chance, but hardly so often."""


@dataclass(frozen=True, slots=True)
class Effort:
    """What reading a query's pages may spend, besides one request for each page."""

    patience: float = 0
    """The seconds to wait for an outage to end."""
    proves: bool = True
    """Whether to test an end that is in doubt, and to read an unsteady list again."""
    narrows: bool = True
    """Whether to ask other orders and narrower queries for what a list leaves out."""


@dataclass(frozen=True, slots=True)
class _Visit:
    """A page that was read, and the way to it. The first page has no step."""

    step: Step | None
    left: Answer | None
    numbers: tuple[int, ...]


class Listing:
    """Turns the pages of one query, and keeps their tally. `open` comes first, then `turn`."""

    def __init__(self, fetcher: PageFetcher, values: Values, identity: RecordDeduplicator) -> None:
        self.values = values
        self.tally = Tally(fetcher.recipe.paging.size)
        self.page = ResultPage()
        """The latest page, without the rows that a growing list had shown before."""
        self.numbers: Sequence[int] = ()
        """One for each of its records."""
        self.step: Step | None = None
        """The way on, or None at the end."""
        self.has_tried_past_end = False
        self._fetcher = fetcher
        self._identity = identity
        self._words = " ".join(typed_words(fetcher.recipe, values))
        self._visits: list[_Visit] = []
        """The latest two, or those around the first rows that may be twins."""
        self._shown: Sequence[int] = ()
        self._idle_pages = 0
        self._numbered: tuple[Fetched, list[int]] | None = None
        self._pager: Pager
        self._latest: Fetched

    async def open(self, effort: Effort) -> None:
        """Fetch the first page."""
        self.start(await self._fetcher.patiently(lambda: self._first(effort), effort.patience))

    def start(self, first: Fetched) -> None:
        """Begin with a first page that has been fetched."""
        self.page = first.page
        if first.page.records:
            self._pager = Pager(self._fetcher.recipe, first.answer.page, first.as_read, self._words)
            self._take(first, self._numbers_of(first), None, None)

    async def turn(self, effort: Effort) -> bool:
        """Take the step. False if it led to no further page, which ends the listing."""
        step, left = self.step, self._latest.answer
        assert step is not None
        fetched = await self._fetcher.patiently(lambda: self._next(step, effort), effort.patience)
        if not self._goes_on(fetched) and (beyond := await self._past_gap(fetched, effort)):
            fetched = beyond
        if not self._goes_on(fetched):
            self.step, self.has_tried_past_end = None, True
            if not step.is_guess:
                self.tally.end = "nothing" if self._is_past_end(fetched) else "dead_link"
            return False
        if self._pager.is_at_first:
            self._fetcher.amend(paging=self._pager.proven())
        self._take(fetched, self._numbers_of(fetched), step, left)
        return True

    def guess(self) -> None:
        """Set a step past the last page, if pages can be asked for by number."""
        self.step = self._pager.step_past(self._pager.pages, self.tally.rows)

    def skip(self, rows: int) -> bool:
        """Set the step past so many rows. False if pages cannot be asked for by number."""
        size = len(self.numbers)
        pages = rows // size if self.step else 0
        if not (pages and (step := self._pager.step_past(pages, pages * size))):
            return False
        for _ in range(pages - 1):
            self._pager.take(size, None)
        self.step = step
        return True

    async def numbers_past(self, pages: int, rows: int) -> Sequence[int] | None:
        """The rows of the page after so many, or None if pages cannot be asked for by number."""
        if not (step := self._pager.step_past(pages, rows)):
            return None
        return self._numbers_of(await self._fetcher.turn(step, self._latest.answer, self.values))

    async def is_order_steady(self) -> bool:
        """Whether the pages with the first rows that may be twins come the same way again."""
        for visit in self._visits * _STEADINESS_CHECKS:
            if visit.step and visit.left:
                again = await self._fetcher.turn(visit.step, visit.left, self.values)
            else:
                again = await self._fetcher.first(self.values)
            if tuple(self._numbers_of(again)) != visit.numbers:
                return False
        return True

    async def _first(self, effort: Effort) -> Fetched:
        fetcher, samples_checked = self._fetcher, self._fetcher.check.samples_checked
        first = await fetcher.first(self.values)
        if not first.page.records and effort.proves:
            # The source may have been down just then, so the query comes again after the sample.
            if fetcher.check.samples_checked == samples_checked:
                await fetcher.confirm_up()
            first = await fetcher.first(self.values)
        return await fetcher.without_tracking(first, self.values)

    async def _next(self, step: Step, effort: Effort) -> Fetched:
        """The page that the step leads to. One that is due and missing is tried again."""
        fetcher, left, pager = self._fetcher, self._latest.answer, self._pager
        fetched = await fetcher.turn(step, left, self.values)
        if _is_broken_off(fetched.answer.page) and not _is_broken_off(left.page):
            raise FetchError("error_page", "one of its pages breaks off")
        is_full = pager.is_at_first or self.tally.is_last_page_full
        is_due = pager.expects_more or (effort.proves and is_full)
        if self._goes_on(fetched) or not is_due or self.tally.count == self.tally.rows:
            return fetched
        if not fetched.page.records:
            await fetcher.confirm_up()
        if pager.is_at_first and not step.is_guess:  # the search behind the step may have expired
            first = await fetcher.first(self.values)
            left, step = first.answer, pager.next(first.answer, first.as_read) or step
        fetched = await fetcher.turn(step, left, self.values)
        is_astray = not (self._goes_on(fetched) or fetched.as_read.says_empty)
        if is_astray and pager.is_at_first and pager.expects_more and fetcher.recipe.paging.by:
            raise StaleRecipeError("paging_changed")
        return fetched

    async def _past_gap(self, empty: Fetched, effort: Effort) -> Fetched | None:
        """The next page with records, if pages without any lead on to one.

        A source that drops withdrawn records after paging may leave a page in the middle empty.
        """
        if not effort.proves or self.tally.count == self.tally.places:
            return None
        for skipped in range(1, _EMPTY_PAGES + 1):
            step = None if empty.page.records else self._pager.link_from(empty.answer)
            if step is None:
                return None
            empty = await self._fetcher.turn(step, empty.answer, self.values)
            if self._goes_on(empty):
                for _ in range(skipped):
                    self._pager.take(0, None)
                return empty
        return None

    def _is_past_end(self, fetched: Fetched) -> bool:
        """Whether the source answers as it would past its end: with no hits, or a later page."""
        answer, numbers = fetched.answer, self._numbers_of(fetched)
        if numbers:
            return numbers != list(self.tally.pages[0])
        return fetched.as_read.says_empty or (answer.status < 300 and not answer.page.text.strip())

    def _goes_on(self, fetched: Fetched) -> bool:
        numbers = self._numbers_of(fetched)
        return bool(self._added(numbers)) and not self.tally.is_repeat(numbers)

    def _numbers_of(self, fetched: Fetched) -> list[int]:
        if self._visits and fetched.answer is self._latest.answer:
            return list(self._shown)  # read twice, a response would seem to keep its tokens
        if self._numbered is None or self._numbered[0] is not fetched:
            records = fetched.page.records
            numbers = self._shown_again(records) or self._identity.enter(records, self._words)
            self._numbered = fetched, numbers
        return self._numbered[1]

    def _shown_again(self, records: Sequence[Record]) -> list[int]:
        """The numbers of a list's only page, if it has just come again under other links.

        A page of one or two rows cannot show which parts of its links are fresh tokens.
        """
        tally = self.tally
        if len(tally.pages) != 1:
            return []
        is_over = tally.count == tally.rows if tally.count else not tally.is_last_page_full
        before, now = (
            [(each.title, each.fields) for each in page]
            for page in (self._latest.page.records, records)
        )
        return list(self._shown) if is_over and now == before else []

    def _added(self, numbers: Sequence[int]) -> list[int]:
        """The places of the page's rows, less those that a growing list has shown before."""
        before, places = self._shown, range(len(numbers))
        earlier = Counter(before)
        if earlier <= Counter(numbers):  # it may have grown in another order
            added = []
            for place in places:
                earlier[numbers[place]] -= 1
                added += [place] * (earlier[numbers[place]] < 0)
            return added
        if self._fetcher.recipe.request.kind != "browser":
            return list(places)
        # A long list in a browser may drop its first rows as it grows.
        known = set(before)
        return [place for place in places if numbers[place] not in known]

    def _take(
        self, fetched: Fetched, numbers: Sequence[int], step: Step | None, left: Answer | None
    ) -> None:
        tally, added, shown = self.tally, self._added(numbers), fetched.page.records
        if not tally.lookalikes:
            self._visits = [*self._visits[-1:], _Visit(step, left, tuple(numbers))]
        has_link = _have_own_links(shown)
        self._latest, self._shown = fetched, numbers
        self.page = replace(fetched.page, records=tuple(shown[place] for place in added))
        self.numbers = [numbers[place] for place in added]
        is_idle = tally.held.numbers.issuperset(self.numbers)
        self._idle_pages = self._idle_pages + 1 if is_idle else 0
        tally.add(self.numbers, [has_link[place] for place in added], self.page)
        self._pager.take(len(added), self.page.total)
        self.step = self._pager.next(fetched.answer, fetched.as_read)
        if self._pager.says_no_more(fetched.answer):
            tally.end = "said_last"
        elif self._idle_pages >= _IDLE_PAGES:
            self.step, tally.end = None, "dead_link"


def _is_broken_off(page: Page) -> bool:
    """Whether a whole document begins, but does not end."""
    texts = map(str.lower, (page.text[-200:], page.text))  # the end is nearly always at the end
    has_start = "<html" in page.text[:2000].lower()
    return has_start and not any("</html" in text or "</body" in text for text in texts)


def _have_own_links(records: Sequence[Record]) -> list[bool]:
    """For each record, whether it has a link that no record with another title has."""
    titles = Counter(url for url, _ in {(record.url, record.title) for record in records})
    return [bool(record.url) and titles[record.url] == 1 for record in records]
