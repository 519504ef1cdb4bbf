"""A walk: all of one query's records that can be had, each once, and whether they are all."""

import math
from collections.abc import AsyncGenerator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Literal

from formhunter.filling.controls import nonsense
from formhunter.net.failures import FetchError
from formhunter.recipes import StaleRecipeError
from formhunter.recipes.freshness import typed_words
from formhunter.recipes.requests import Values
from formhunter.results.model import Record, ResultPage
from formhunter.results.shown_records import MAX_SCORED, matching_share
from formhunter.sources import completeness as ends
from formhunter.sources import narrowing
from formhunter.sources.completeness import Completeness, Tally, is_round, partial
from formhunter.sources.deduplication import RecordDeduplicator
from formhunter.sources.fetcher import PageFetcher
from formhunter.sources.listing import Effort, Listing
from formhunter.sources.numbers import Counts, Places
from formhunter.sources.spilling import SpillingList

_MOST_PASSES = {ends.UNSTABLE: 16, ends.CHANGING: 4}
_IDLE_PASSES = 6
_IDLE_WORDS = 12
"""So many narrower queries in a row with nothing new end the search for what a list left out."""
_SPOT_CHECKS = 3
"""A list that is suspected of a limit is checked by at least so many narrower queries."""
_MOST_SPOT_TRIES = 12
_LEAST_CAP = 5
_LIKELY_CAP = 10
_PAGES_TO_COMPARE = 3
"""A list of up to so many pages is compared with another by paging, not by a page's number."""
_SAMPLE = 3000
"""The words for narrower queries are taken from up to so many records."""
_REFUSALS = ("http_", "error_page", "too_large", "past_limit")


class Walk:
    """The result pages of one query, with no record twice. Iterate over it once.

    Iterating raises FetchError or StaleRecipeError if the source fails. However it ends,
    `completeness` then says whether the pages held all of the query's records.
    """

    def __init__(self, fetcher: PageFetcher, values: Values, effort: Effort) -> None:
        self.completeness = ends.NOT_FINISHED
        self.effort = effort
        """It may be changed between pages."""
        self._fetcher = fetcher
        self._values = values
        self._identity = RecordDeduplicator()
        self._records = SpillingList[Record]()
        self._places = Places()
        """Where each number's first record is among those."""
        self._given = Counts()
        """How many records have been yielded for each number."""
        self._tally = Tally()
        """Of the latest pass through the query itself."""
        self._found = Counts()
        """What has been seen since the list last changed."""
        self._verdict = ends.NOT_FINISHED
        self._has_read_list = False
        self._is_pieced = False
        """Whether other queries have added to the records."""
        self.has_skipped = False
        self._pages = self._walk()

    def skip(self, rows: int) -> None:
        """Go from the first page to the one after so many rows, if the source allows that."""
        self._pages = self._walk_past(rows)

    @property
    def is_only_checking(self) -> bool:
        """Whether the list has ended with nothing known to be missing, but a limit is suspected."""
        is_sound = not self._verdict.is_partial and self._verdict not in _MOST_PASSES
        return self._has_read_list and is_sound

    def __aiter__(self) -> "Walk":
        return self

    async def __anext__(self) -> ResultPage:
        try:
            return await anext(self._pages)
        except (FetchError, StaleRecipeError) as error:
            reason = "outage" if self._fetcher.is_down else error.reason
            self.completeness = partial(reason, error.detail)
            raise

    async def aclose(self) -> None:
        await self._pages.aclose()

    async def _walk(self) -> AsyncGenerator[ResultPage]:
        async for page in self._pass():
            self._has_read_list = not page.has_next
            is_last = not (page.has_next or self._can_recover())
            if is_last:
                self.completeness = self._verdict
            yield replace(page, has_next=not is_last)
            if is_last:
                return
        for recover in (self._read_again, self._read_other_orders, self._read_parts):
            async for page in recover():
                if page.records:
                    yield replace(page, has_next=True)
        if self._is_pieced and self._verdict == ends.COUNT_REACHED and await self._has_new_count():
            self._verdict = ends.CHANGING
        self.completeness = self._verdict

    async def _walk_past(self, rows: int) -> AsyncGenerator[ResultPage]:
        listing = Listing(self._fetcher, self._values, self._identity)
        await listing.open(self.effort)
        self.has_skipped = listing.skip(rows)
        if not self.has_skipped:
            async for page in self._walk():
                yield page
            return
        yield replace(self._unseen(listing), has_next=True)
        while listing.step and await listing.turn(self.effort):
            yield replace(self._unseen(listing), has_next=True)
        self.completeness = ends.RESUMED

    async def _has_new_count(self) -> bool:
        """Whether the count has changed. Then other queries may have met it with new records."""
        listing = Listing(self._fetcher, self._values, self._identity)
        await listing.open(self.effort)
        return listing.page.total != self._tally.count

    def _can_recover(self) -> bool:
        is_unsteady = self.effort.proves and self._verdict in _MOST_PASSES
        return is_unsteady or self._is_worth_narrowing()

    def _is_worth_narrowing(self) -> bool:
        verdict, tally = self._verdict, self._tally
        is_short = verdict.is_partial and verdict != ends.CHANGING
        is_doubtful = verdict == ends.MAY_BE_CAPPED and tally.rows >= self._depth_for(tally)
        return self.effort.narrows and (is_short or is_doubtful or self._may_cap_count())

    def _may_cap_count(self) -> bool:
        """Whether the count may only say where the source cuts every list."""
        tally, recipe = self._tally, self._fetcher.recipe
        totals = [sample.total or 0 for sample in recipe.samples]
        if self._verdict != ends.COUNT_REACHED:
            return False
        length = max(tally.rows, tally.count or 0)
        is_greatest = length >= max(recipe.paging.depth, *totals, _LEAST_CAP)
        return is_greatest and (tally.ends_at_usual_limit or is_round(length) or length in totals)

    def _depth_for(self, tally: Tally) -> int:
        """The longest list known. Where a limit is likely, it may be new: only today's count."""
        recipe = self._fetcher.recipe
        if tally.ends_at_usual_limit:
            return self._fetcher.depth_today
        return max(recipe.paging.depth, *(len(sample.titles) for sample in recipe.samples))

    async def _pass(self) -> AsyncGenerator[ResultPage]:
        """One pass through the query's pages. The verdict is set before its last page comes."""
        listing = Listing(self._fetcher, self._values, self._identity)
        await listing.open(self.effort)
        if not listing.page.records:
            self._verdict = self._verdict_on_nothing()
            instead, source = listing.page.answered_instead, listing.page.source
            yield ResultPage(total=0, says_empty=True, answered_instead=instead, source=source)
            return
        page = self._unseen(listing)
        while True:
            if listing.step:
                yield replace(page, has_next=True)
                if await listing.turn(self.effort):
                    page = self._unseen(listing)
                    continue
                page = replace(page, records=())
            try:
                if await self._has_hidden_page(listing):
                    if page.records:
                        yield replace(page, has_next=True)
                    page = self._unseen(listing)
                    continue
                twins = await self._settle(listing)
            except (FetchError, StaleRecipeError):
                if page.records:
                    yield replace(page, has_next=True)
                raise
            if page.records or twins:
                yield replace(page, records=(*page.records, *twins))
            return

    def _verdict_on_nothing(self) -> Completeness:
        if self._given.total():
            return ends.CHANGING
        return ends.NO_HITS if self.effort.proves else ends.UNCONFIRMED

    def _unseen(self, listing: Listing) -> ResultPage:
        """The listing's latest page, with only the records that have not been yielded."""
        for number, record in zip(listing.numbers, listing.page.records, strict=True):
            if self._places.add(number):
                self._records.append(record)
        return replace(listing.page, records=self._give(listing.numbers, listing.tally))

    def _give(self, numbers: Iterable[int], tally: Tally) -> tuple[Record, ...]:
        records = []
        for number in numbers:
            if (copy := self._given[number]) < tally.held[number]:
                record = self._records[self._places[number]]
                records.append(record if record.copy == copy else replace(record, copy=copy))
                self._given.add(number)
        return tuple(records)

    def _sample(self) -> list[Record]:
        """The records, or some that are evenly spread among them."""
        held = len(self._records)
        return [self._records[at] for at in range(0, held, math.ceil(held / _SAMPLE) or 1)]

    async def _has_hidden_page(self, listing: Listing) -> bool:
        """Whether a guess leads on from a last page that offers no way on, but should."""
        tally = listing.tally
        if not self.effort.proves or tally.end != "no_next" or listing.has_tried_past_end:
            return False
        records = tally.held.total() + tally.lookalikes.total()
        verdict = tally.verdict(records, self._depth_for(tally))
        if verdict == ends.COUNT_REACHED or (verdict.is_complete and not tally.is_last_page_full):
            return False
        listing.guess()
        return bool(listing.step) and await listing.turn(self.effort)

    async def _settle(self, listing: Listing) -> tuple[Record, ...]:
        """Judge a finished pass, and return the rows that have turned out to be twins."""
        tally, before = listing.tally, self._tally
        is_steady = tally.pages == before.pages
        doubted = list(tally.lookalikes.elements())
        if doubted:
            is_order_steady = is_steady or (self.effort.proves and await listing.is_order_steady())
            tally.settle_lookalikes(is_order_steady=is_order_steady)
        is_same_list = (tally.totals, tally.rows) == (before.totals, before.rows)
        self._found = tally.held | (self._found if is_same_list else Counts())
        self._tally = tally
        depth = self._depth_for(tally)
        self._verdict = tally.verdict(self._found.total(), depth, is_steady=is_steady)
        has_lost = not self._given <= self._found
        if self._verdict.is_complete and tally.ends_at_usual_limit and has_lost:
            self._verdict = ends.MAY_BE_CAPPED  # new records may have pushed others past its limit
        elif self.effort.proves and (self._verdict == ends.MAY_BE_CAPPED or self._may_cap_count()):
            self._verdict = await self._compare_depth()
        self._fetcher.note_depth(tally.rows)
        return self._give(doubted, tally)

    async def _compare_depth(self) -> Completeness:
        """The verdict on a list that may have been cut short, from how far other lists go."""
        tally, recipe, is_shared = self._tally, self._fetcher.recipe, False
        for values in narrowing.broad_queries(recipe, self._values, tally.count):
            reach = None
            with self._unless_refused():
                reach = await self._reach_of(Listing(self._fetcher, values, self._identity))
            if reach == "deeper":
                self._fetcher.note_depth(tally.rows + 1)
                # A next page that was offered and is empty may be that of a search that expired.
                return self._verdict if tally.count or tally.end == "nothing" else ends.LAST_PAGE
            is_shared |= reach == "as_deep"
        if not is_shared or tally.rows < self._depth_for(tally):
            return self._verdict
        if len(tally.pages) == 1 and recipe.paging.by and not tally.count:
            raise StaleRecipeError("paging_changed")
        if not tally.ends_at_usual_limit or tally.rows < _LIKELY_CAP:
            return ends.MAY_BE_CAPPED  # two lists may be as long by chance
        return partial("cut_short", f"it ends every list after {tally.rows} records")

    async def _reach_of(self, other: Listing) -> Literal["deeper", "as_deep"] | None:
        """How far another list goes beside this one. None if it shows nothing about a limit."""
        tally, glance = self._tally, replace(self.effort, proves=False)
        pages = len(tally.pages)
        await other.open(glance)
        if not other.page.records:
            return None
        is_other = not tally.held.numbers.issuperset(other.numbers)
        if tally.count and (total := other.page.total):
            is_as_deep = total == tally.count and is_other
            return "deeper" if total > tally.count else "as_deep" if is_as_deep else None
        while other.step and other.tally.rows <= tally.rows and pages <= _PAGES_TO_COMPARE:
            await other.turn(glance)
            is_other |= not tally.held.numbers.issuperset(other.numbers)
        if other.tally.rows > tally.rows:
            return "deeper"
        if not other.step:
            return "as_deep" if is_other and other.tally.rows == tally.rows else None
        last = await other.numbers_past(pages - 1, tally.rows - len(tally.pages[-1]))
        if not last or len(last) < len(tally.pages[-1]) or other.tally.is_repeat(last):
            return None
        beyond = await other.numbers_past(pages, tally.rows) or ()
        if len(last) > len(tally.pages[-1]) or set(beyond) - {*last, *other.numbers}:
            return "deeper"
        is_other |= not tally.held.numbers.issuperset(last)
        # Past its end, a source may show its last page whatever the number.
        return "as_deep" if is_other and not beyond else None

    async def _read_again(self) -> AsyncGenerator[ResultPage]:
        """Further passes through a list that has changed, or comes in a new order each time."""
        passes, idle = 1, 0
        while self.effort.proves and passes < _MOST_PASSES.get(self._verdict, 0):
            pages, given = self._tally.pages, self._given.total()
            async for page in self._pass():
                yield page
            passes, idle = passes + 1, idle + 1 if self._given.total() == given else 0
            if self._tally.pages == pages or idle >= _IDLE_PASSES:
                return

    async def _read_other_orders(self) -> AsyncGenerator[ResultPage]:
        for values in narrowing.other_orders(self._fetcher.recipe, self._values):
            if not self._is_worth_narrowing():
                return
            async for page in self._read_other(values):
                yield page

    async def _read_parts(self) -> AsyncGenerator[ResultPage]:
        """What narrower queries find that the list has left out."""
        recipe = self._fetcher.recipe
        for parts in narrowing.parts_by_options(recipe, self._values):
            for values in parts:
                if self._is_worth_narrowing() and self._verdict.is_partial:
                    async for page in self._read_other(values):
                        yield page
        was_short = self._verdict.is_partial
        async for page in self._read_by_words():
            yield page
        if was_short and not self._verdict.is_partial:  # the count that is now met may be a limit
            async for page in self._read_by_words():
                yield page

    async def _read_by_words(self) -> AsyncGenerator[ResultPage]:
        recipe = self._fetcher.recipe
        if not (self._is_worth_narrowing() and recipe.field_named(recipe.query_field).is_text_box):
            return
        leads = [] if self._verdict.is_partial else await self._spot_check()
        if not ((self._verdict.is_partial or leads) and await self._narrows_by_words()):
            return
        idle, asked = 0, set[str]()
        while idle < (_IDLE_WORDS if self._verdict.is_partial else _SPOT_CHECKS):
            common = leads + narrowing.common_words(self._sample(), self._values)
            word = next((each for each in common if each not in asked), None)
            if word is None or not self._is_worth_narrowing():
                return
            asked.add(word)
            idle += 1
            async for page in self._read_other(narrowing.with_word(recipe, self._values, word)):
                idle = 0 if page.records else idle
                yield page

    async def _spot_check(self) -> list[str]:
        """The first added word that finds more than the list has, if any is found.

        The words of one field are tried until they cover the list. A word that finds nothing, or
        all that the query does, has checked nothing: the source may not search its field.
        """
        tried: dict[str, bool] = {}
        for cover in narrowing.covering_words(self._sample(), self._values, _MOST_SPOT_TRIES):
            for word in cover:
                if word not in tried and len(tried) < _MOST_SPOT_TRIES:
                    if (outcome := await self._try_word(word)) == "more":
                        return [word]
                    tried[word] = outcome == "fewer"
                if not tried.get(word):
                    break
            else:
                if sum(tried.values()) >= _SPOT_CHECKS:
                    break
        return []

    async def _try_word(self, word: str) -> Literal["more", "fewer"] | None:
        """What the query finds with one more word. None for nothing, or for the same again."""
        values = narrowing.with_word(self._fetcher.recipe, self._values, word)
        tally, other = self._tally, Listing(self._fetcher, values, self._identity)
        with self._unless_refused():
            await other.open(replace(self.effort, proves=False))
        has_grown = (other.tally.count or 0) > (tally.count or math.inf)
        if has_grown or any(self._given[n] < other.tally.held[n] for n in other.numbers):
            # Whether a word narrows or widens, other records with the same count show a limit.
            if tally.count and other.tally.count == tally.count:
                self._verdict = ends.MAY_BE_CAPPED
            return "more"
        is_same = other.tally.pages == tally.pages[:1] and other.tally.totals <= tally.totals
        return "fewer" if other.numbers and not is_same else None

    async def _narrows_by_words(self) -> bool:
        """Whether one more word can only narrow the query: then a nonsense word leaves nothing."""
        recipe = self._fetcher.recipe
        box = recipe.field_named(recipe.query_field)
        word = nonsense(box.control, is_isbn=False, is_figure=False)
        values = narrowing.with_word(recipe, self._values, word)
        listing = Listing(self._fetcher, values, self._identity)
        with self._unless_refused():
            await listing.open(self.effort)
            return not listing.page.records
        return False

    async def _read_other(self, values: Values) -> AsyncGenerator[ResultPage]:
        """The unseen records of a query whose records should all be this query's too."""
        listing = Listing(self._fetcher, values, self._identity)
        glance = replace(self.effort, proves=False)
        with self._unless_refused():
            await listing.open(glance)
            has_page = bool(listing.page.records)
            while has_page and self._could_be_hits(listing.page.records):
                page = self._unseen(listing)
                self._weigh(listing.numbers, listing.tally, is_new=bool(page.records))
                yield replace(page, total=None, first_row=None)
                # An end that is only in doubt is worth one page of each other query, not all.
                goes_on = listing.step and self._verdict.is_partial
                has_page = bool(goes_on) and await listing.turn(glance)

    def _could_be_hits(self, records: Sequence[Record]) -> bool:
        """Whether the records show the query's words, if all of its own records do."""
        own = list(islice(self._records, MAX_SCORED))
        typed = typed_words(self._fetcher.recipe, self._values)
        return all(matching_share(records, t) > 0.5 or matching_share(own, t) < 1 for t in typed)

    def _weigh(self, numbers: Sequence[int], other: Tally, *, is_new: bool) -> None:
        """Judge the query again, with the rows that another has shown."""
        tally, verdict = self._tally, self._verdict
        self._is_pieced |= is_new
        for number in numbers:
            while self._found[number] < other.held[number]:
                self._found.add(number)
        has_grown = (other.count or 0) > (tally.count or math.inf)
        if verdict == ends.LEAVES_OUT or has_grown or (is_new and not verdict.is_partial):
            self._verdict = ends.LEAVES_OUT
        elif verdict == ends.UNSTABLE or (tally.count or 0) > tally.rows:
            self._verdict = tally.verdict(self._found.total(), self._depth_for(tally))

    @contextmanager
    def _unless_refused(self) -> Iterator[None]:
        """Give up a query of our own making that fails: a source may answer it in any manner."""
        try:
            yield
        except (FetchError, StaleRecipeError) as error:
            is_its_fault = isinstance(error, StaleRecipeError) or error.reason.startswith(_REFUSALS)
            if self._fetcher.is_down or not is_its_fault:
                raise
