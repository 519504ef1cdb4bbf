"""Fetching one result page of a source: read by its recipe, checked, and free of secrets."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.page.threads import run_in_thread_if_large
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.paging.pager import LOST, Step
from formhunter.recipes.requests import Values
from formhunter.recipes.result_page import annotated
from formhunter.results.attributes.date_order import DateOrder
from formhunter.results.model import Answer, Record, ResultPage
from formhunter.sources.record_links import RecordLinks
from formhunter.sources.redaction import Redactor
from formhunter.sources.staleness import StalenessCheck
from formhunter.sources.transports import transport_for

_T = TypeVar("_T")
_MAY_PASS = ("http_5", "http_408", "error_page", "timeout", "connection_", "samples_lost")
"""How the reasons begin of the failures that may be over a moment later."""
_MOST_LOOKS = 5


@dataclass(frozen=True, slots=True)
class Fetched:
    """A response and its result page: as the recipe reads it, and as it may leave the client."""

    answer: Answer
    as_read: ResultPage
    page: ResultPage


class PageFetcher:
    """Fetches single result pages. Its methods raise FetchError or StaleRecipeError."""

    def __init__(self, session: Session, recipe: Recipe, *, is_trusted: bool) -> None:
        self.transport = transport_for(session, recipe)
        self.check = StalenessCheck(session, recipe, self.transport, is_trusted=is_trusted)
        self.is_down = False
        """Whether the latest failure was shared by the samples, and so was no one query's."""
        self.depth_today = 0
        """The most records that one query has listed in this session."""
        self._session = session
        self._redactor = Redactor()
        self._links: RecordLinks | None = None
        self._date_order = DateOrder()
        self._is_trusted = is_trusted
        self._may_compare_links = not is_trusted

    @property
    def recipe(self) -> Recipe:
        """The recipe, with all that has been learned since."""
        return self.check.recipe

    def amend(self, **changes: object) -> None:
        self.check.recipe = self.recipe.model_copy(update=changes)

    def judge_links(self) -> RecordLinks:
        """Have the link gate judge the records' links on every result page from now on."""
        self._links = self._links or RecordLinks()
        return self._links

    def redacted(self, own: Record, listed: Record) -> Record:
        """What a record's page states, without secrets. The listing's values are none."""
        shown = [listed.title, *map(str, listed.fields.values())]
        cookies = self._session.cookie_values()
        return self._redactor.redact([replace(own, url=None)], cookies, shown)[0]

    def note_depth(self, rows: int) -> None:
        """Remember that one query has listed so many records."""
        self.depth_today = max(self.depth_today, rows)
        if rows > self.recipe.paging.depth:
            self.amend(paging=self.recipe.paging.model_copy(update={"depth": rows}))

    async def first(self, values: Values) -> Fetched:
        """The first page of a query."""
        answer, as_read = await self.check.first_page(values)
        self._date_order.learn(self.recipe.columns, answer.page, as_read)
        if self._date_order.is_in_doubt and not self._is_trusted:
            await self._learn_date_order()
            # A site may count on the latest query for the way to its next page.
            answer, as_read = await self.check.first_page(values)
        return await self.prepare(answer, as_read, values)

    async def turn(self, step: Step, left: Answer, values: Values) -> Fetched:
        """The page that `step` leads to from `left`. A page that is not there has no records."""
        if step == LOST:
            raise StaleRecipeError("paging_changed")
        answer = await self.transport.turn(step, left, values)
        is_missing = answer.status in (404, 410) or (step.is_guess and answer.status in (400, 416))
        as_read = ResultPage() if is_missing else await self.check.later_page(answer, values)
        return await self.prepare(answer, as_read, values)

    async def prepare(self, answer: Answer, as_read: ResultPage, values: Values) -> Fetched:
        """A response that has been read, with its records' attributes and without secrets."""
        recipe = self.recipe
        if not self._is_trusted:
            self._date_order.learn(recipe.columns, answer.page, as_read)
            recipe = recipe.model_copy(update={"columns": self._date_order.settle(recipe.columns)})
        shown = answer.page
        records = await run_in_thread_if_large(
            [shown], annotated, recipe, shown, as_read, answer.time
        )
        if records and (as_read.rows or as_read.source == "json"):
            await self.check.confirm_columns(records)
        # Made anew, so that no element and nothing unredacted leaves the client.
        page = ResultPage(
            await self._redact(records, values) if records else (),
            as_read.total,
            total_kind=as_read.total_kind,
            first_row=as_read.first_row,
            answered_instead=as_read.answered_instead,
            is_record_page=as_read.is_record_page,
            source=as_read.source,
        )
        if self._links and records:
            await run_in_thread_if_large([shown], self._links.note, shown, records, page.records)
        return Fetched(answer, as_read, page)

    async def without_tracking(self, first: Fetched, values: Values) -> Fetched:
        """A first page whose links have lost what is new each time. Only a second look shows it."""
        records = first.page.records
        if self._is_trusted or not self._redactor.wants_second_look(records):
            return first
        # In a random order, two responses may have no record in common.
        for _ in range(_MOST_LOOKS):
            again = await self.first(values)
            if not again.page.records:
                raise FetchError("error_page", "it finds records for a query, and then none")
            if self._redactor.compare(records, again.page.records):
                break
            records += again.page.records
        # A site may count on the latest response for the way to its next page.
        redacted = await self._redact(again.page.records, values)
        if self._links:
            self._links.note(again.answer.page, again.as_read.records, redacted)
        return replace(again, page=replace(again.page, records=redacted))

    async def confirm_up(self) -> None:
        """Raise unless a sample query still finds its records."""
        await self.check.check_samples(self.recipe.samples)

    async def patiently(self, fetch: Callable[[], Awaitable[_T]], seconds: float) -> _T:
        """What `fetch` gives, after waiting up to `seconds` in all for an outage to end.

        A failure that the samples do not share is tried once more, and then is the query's own.
        """
        pauses, was_up = _pauses(seconds), False
        while True:
            self.is_down = False
            try:
                return await fetch()
            except (FetchError, StaleRecipeError) as error:
                if self._is_trusted or not error.reason.startswith(_MAY_PASS):
                    raise
                self.is_down = error.reason == "samples_lost" or not await self._is_up()
                is_lasting = not await self._wait_until_up(pauses) if self.is_down else was_up
                if is_lasting:
                    raise
                was_up = not self.is_down

    async def _wait_until_up(self, pauses: Iterator[float]) -> bool:
        for pause in pauses:
            await asyncio.sleep(pause)
            if await self._is_up():
                return True
        return False

    async def _learn_date_order(self) -> None:
        """Ask the samples until a date shows which of its figures is the day."""
        for sample in self.recipe.samples:
            with suppress(FetchError, StaleRecipeError):  # then such dates stay text
                _, answer, as_read = await self.check.check_samples([sample])
                self._date_order.learn(self.recipe.columns, answer.page, as_read)
            if not self._date_order.is_in_doubt:
                return

    async def _is_up(self) -> bool:
        try:
            await self.confirm_up()
        except (FetchError, StaleRecipeError) as error:
            if not error.reason.startswith(_MAY_PASS):
                raise
            return False
        return True

    async def _redact(self, records: tuple[Record, ...], values: Values) -> tuple[Record, ...]:
        """The records without secrets. If they cannot show what is one, a sample's links do."""
        redactor, cookies = self._redactor, self._session.cookie_values()
        redactor.learn(records)
        if self._may_compare_links and redactor.is_unsure(records, cookies):
            sample = max(self.recipe.samples, key=lambda each: len(each.titles))
            with suppress(FetchError, StaleRecipeError):  # then the value counts as a secret
                redactor.learn(await self.check.listed_records(sample))
                self._may_compare_links = False
        return redactor.redact(records, cookies, values.values())


def _pauses(seconds: float) -> Iterator[float]:
    """Pauses that double, from a second, until they add up to `seconds`."""
    pause = 1.0
    while seconds > 0:
        yield min(pause, seconds)
        seconds, pause = seconds - pause, 2 * pause
