"""One database's part in a search."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from itertools import chain

from formhunter.catalog.model import SearchableSource
from formhunter.common.errors import InputError, LimitError
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.recipes.freshness import typed_words
from formhunter.recipes.renames import renamed
from formhunter.results.model import Record, ResultPage
from formhunter.results.shown_records import shows_words
from formhunter.search.deadline import Deadline
from formhunter.search.likeness import Roles
from formhunter.search.merging import RankedRecord, match_of, ranked_record, terms_of
from formhunter.search.model import Origin, Outcome, OutcomeStatus
from formhunter.search.proving import proven_translation
from formhunter.search.questions import check
from formhunter.search.scope import SourceSummary
from formhunter.search.translation import QueryValues, Translation, Translator
from formhunter.sources.client import GLANCE, SourceClient
from formhunter.sources.completeness import NO_HITS, UNCONFIRMED, Completeness, partial, worst
from formhunter.sources.deduplication import RecordDeduplicator
from formhunter.sources.filter_prober import FilterProber
from formhunter.sources.listing import Effort
from formhunter.sources.pool import ClientPool
from formhunter.sources.walk import Walk

_REFUSALS = frozenset({"blocked", "rate_limited", "http_403"})
_STOPPED = Completeness("unknown", "stopped")
_UNTESTED = Completeness("unknown", "untested_choice")
_CANNOT_ANSWER = partial("cannot_answer", "its form cannot take this query")
_NOT_READ_OUT = "the search had no time left to read all of its answer"
_NO_LIST = "it cannot be asked for just this, and does not list all its records"
_FILTERED_HERE = "it is a list: only what the pages that were read show of a record was searched"

PagingRule = Callable[["SourceSearch"], bool]
_End = tuple[OutcomeStatus, Completeness]


class SourceSearch:
    """The search of one database. Its entries grow as pages come, so a deadline loses none.

    One that `is_kept` does not end where it has enough, or at a deadline. It rests before its next
    page, with its session, until it is run again or closed.
    """

    def __init__(
        self,
        forms: Sequence[SourceSummary],
        translator: Translator,
        roles: Roles,
    ) -> None:
        self.entries: list[RankedRecord] = []
        """Every record that was read, with those that fail a condition."""
        self.outcome = Outcome(forms[0].id, forms[0].site, "waiting")
        self.is_over = False
        """Whether running it again could find no more."""
        self.is_kept = False
        self.retry_after: float | None = None
        """The seconds for which the source has asked to be left alone."""
        self.is_testing = False
        """Whether it is still finding out what the source does with the question's fields."""
        self._forms = forms
        self._translator = translator
        self._roles = roles
        self._started = time.monotonic()
        self._seen: set[tuple[int, int]] = set()
        self._records: list[Record] = []
        """As the source shows them."""
        self._identity: RecordDeduplicator | None = None
        self._page_size = 0
        self._remarks: dict[str, None] = {}
        self._caveat = ""
        self._wants_more: PagingRule | None = None
        """None between runs."""
        self._deadline: Deadline
        self._asking: tuple[SearchableSource, SourceClient] | None = None
        self._stored: dict[str, Recipe] = {}
        self._learned: dict[str, Recipe] = {}
        self._session: Session | None = None
        self._held_before = 0.0
        self._task: asyncio.Task[_End] | None = None
        self._rest: asyncio.Future[_End] | None = None
        self._woken = asyncio.Event()

    @property
    def has_page_of_hits(self) -> bool:
        """Whether it has as many records that fit as the source would put on a page."""
        return self.outcome.records >= max(self._page_size, 1)

    @property
    def held_up(self) -> float:
        """The seconds of this run for which a limit of ours, such as on requests, held it up."""
        return time.monotonic() - self._session.clock() - self._held_before if self._session else 0

    @property
    def is_open(self) -> bool:
        """Whether it has a session, in which it can go on from where it stopped."""
        return self.is_kept and not self.is_over

    def begin(self) -> None:
        """Count as awaited again."""
        self._started = time.monotonic()
        if self.outcome.status != "waiting":
            self.outcome = replace(
                self.outcome, status="waiting", completeness="unknown", reason="", detail=""
            )

    async def run(self, pool: ClientPool, wants_more: PagingRule, deadline: Deadline) -> None:
        """Read pages while they are wanted."""
        self._wants_more, self._deadline, self._started = wants_more, deadline, time.monotonic()
        self._held_before += self.held_up
        if not self.is_kept:
            self.is_over = True
            self.end(*await self._ask_forms(pool))
            return
        if self._asking:
            self._asking[1].session.waits_until = self._waits_until
        task = self._task = self._task or asyncio.create_task(self._ask_forms(pool))
        rest = self._rest = asyncio.Future()
        self._woken.set()
        try:
            await asyncio.wait([task, rest], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._wants_more = None
        self.is_over = task.done()
        self.end(*(task if task.done() else rest).result())

    def close(self) -> None:
        """End a kept search. If it is at rest, its session can serve another."""
        self.is_kept, self.is_over = False, True
        if self._task and self._rest:
            self._task.add_done_callback(lambda task: task.cancelled() or task.exception())
            if self._rest.done() and self.outcome.records:
                self._woken.set()
            else:
                self._task.cancel()

    def amendments(self) -> list[tuple[str, Recipe, Recipe]]:
        """What asking has shown since the last call: each source's ID, its recipe and the new.

        A search that is over then lets go of all but its entries.
        """
        if self._asking:
            self._learned[self._asking[0].id] = self._asking[1].recipe
        old, learned, self._learned = self._stored, self._learned, {}
        self._stored = {} if self.is_over else old | learned
        if self.is_over:
            self._seen, self._records, self._identity, self._session = set(), [], None, None
        return [(name, old[name], new) for name, new in learned.items() if new != old[name]]

    def leave(self, detail: str) -> None:
        """End for want of our own time, which says nothing of the source. It can be run again."""
        self.is_over = False
        if self.entries:
            self.end("answered", partial("deadline", _NOT_READ_OUT))
        else:
            self.end("not_reached", partial("not_reached", detail))

    @property
    def _waits_until(self) -> float:
        """A kept search may wait out a 429 past its deadline, so as not to lose its place."""
        return self._deadline.end + self._deadline.seconds * self.is_kept

    async def _ask_forms(self, pool: ClientPool) -> _End:
        """Ask by the best form. The next stands in for one that is stale or forbidden."""
        effort = GLANCE if self._deadline.is_crowded else Effort(self._deadline.patience)
        read = [each.read() for each in self._forms]
        forms = self._translator.best_first(
            [replace(f, recipe=self._stored.setdefault(f.id, f.recipe)) for f in read]
        )
        status: OutcomeStatus = "cannot_answer"
        end = _CANNOT_ANSWER
        for source in forms:
            self.outcome = replace(self.outcome, id=source.id, total=None, has_more=False)
            try:
                with pool.borrow(source.recipe) as client:
                    self._asking, client.session.waits_until = (source, client), self._waits_until
                    self._session = client.session
                    self._held_before = time.monotonic() - client.session.clock()
                    try:
                        end = await self._ask(client, source, effort)
                    finally:
                        self._asking, self._learned[source.id] = None, client.recipe
            except FetchError as error:
                self.retry_after = error.retry_after
                status = "blocked" if error.reason in _REFUSALS else "failed"
                end, is_the_form = partial(error.reason, error.detail), error.reason == "robots_txt"
            except StaleRecipeError as error:
                status, end, is_the_form = "stale", partial(error.reason, error.detail), True
            except (InputError, LimitError) as error:
                status, end, is_the_form = "failed", partial("bad_query", str(error)), True
            else:
                is_the_form = end.reason == "cannot_answer"
                status = "cannot_answer" if is_the_form else "answered"
            if self.entries or not is_the_form or source is forms[-1]:
                break
            self._remarks = {f"in place of {source.id} ({status}: {end.detail})": None}
        return status, end

    async def _goes_on(self, stop: Completeness) -> bool:
        """Whether to read another page. If not, a kept search rests until it should."""
        while not (self._wants_more and self._wants_more(self)):
            if not (self.is_kept and self._rest):
                return False
            if not self._rest.done():
                self._rest.set_result(("answered", stop))
            self._woken.clear()
            await self._woken.wait()
        return True

    def end(self, status: OutcomeStatus, end: Completeness) -> None:
        caveat = self._caveat if status == "answered" else ""
        details = dict.fromkeys(("" if end.is_complete else end.detail, *self._remarks, caveat))
        self.outcome = replace(
            self.outcome,
            status=status,
            completeness=end.state,
            reason=end.reason,
            detail="; ".join(filter(None, details)),
            seconds=round(time.monotonic() - self._started, 3),
        )

    async def _ask(
        self, client: SourceClient, source: SearchableSource, effort: Effort
    ) -> Completeness:
        prober = FilterProber(client, effort.patience)
        self.is_testing = True
        form = await proven_translation(self._translator, client, source, prober)
        self.is_testing = False
        if form is None:
            return _CANNOT_ANSWER
        self._caveat = form.caveat
        if source.recipe.is_list:
            self._remarks[_FILTERED_HERE] = None
        read = self._list if form.is_listing else self._query
        end = await read(client, prober, form, effort)
        if end.is_partial or end is _STOPPED:
            return end
        used = {name for values in chain(*form.attempts, form.shortcut) for name in values}
        choices = prober.untested_choices(
            f for f in form.source.recipe.fields if f.name not in used
        )
        if choices and not effort.proves:
            end = _UNTESTED
        else:
            # A choice that the queries left at "any" may turn out to have narrowed them.
            self.is_testing = True
            has_found = await prober.find_hiding(choices, self._records)
            self.is_testing = False
            if has_found:
                return await self._ask(client, source, effort)
        return partial("partly_searched", form.caveat) if form.caveat else end

    async def _query(
        self, client: SourceClient, prober: FilterProber, form: Translation, effort: Effort
    ) -> Completeness:
        """Make the attempts, until one finds hits."""
        ends = []
        for queries in form.attempts:
            end, _ = await self._read(client, form, queries, effort)
            ends.append(end)
            if self.outcome.records:
                break
        else:
            end = worst(ends)
        if end in (NO_HITS, UNCONFIRMED) and await prober.needs_words(form.attempts[0][0]):
            end = partial("partly_searched", "it finds nothing unless it is given words too")
        if form.doubt and not (self.outcome.records or end.is_partial):
            end = partial("partly_searched", form.doubt)
        return end

    async def _list(
        self,
        client: SourceClient,
        prober: FilterProber,
        form: Translation,
        effort: Effort,
    ) -> Completeness:
        """Read the shortcut, and then every record.

        A list of all must have the records of the shortcut and of a sample.
        """
        known: set[str] = set()
        if form.shortcut:
            hasty = replace(effort, narrows=not form.attempts)
            end, known = await self._read(client, form, form.shortcut, hasty)
            if end is _STOPPED:
                return end
        for queries in form.attempts:
            entries = len(self.entries)
            try:
                end, titles = await self._read(client, form, queries, effort)
            except (FetchError, StaleRecipeError) as error:
                if len(self.entries) > entries or error.reason in _REFUSALS:
                    raise
                await client.check_samples()  # a source may refuse a blank query in any manner
                continue
            if titles and (end.is_partial or end is _STOPPED):
                return end
            if titles and titles >= known | {each.title for each in await prober.known_records()}:
                return end
        if form.shortcut or self.entries:
            return partial("partly_searched", form.shortcut_flaw or _NO_LIST)
        return partial("cannot_answer", _NO_LIST)

    async def _read(
        self,
        client: SourceClient,
        form: Translation,
        queries: Sequence[QueryValues],
        effort: Effort,
    ) -> tuple[Completeness, set[str]]:
        """Each query's first page, then further ones. Returns the worst end, and the titles."""
        is_limited = self._translator.question.limit is not None
        walks = {client.walk(values, effort): values for values in queries}
        places: dict[Walk, int] = {}
        totals: dict[Walk, int | None] = {}
        titles: set[str] = set()
        unfinished, stop = list(walks), _STOPPED
        async with AsyncExitStack() as stack:
            while unfinished:
                walk = unfinished.pop(0)
                is_further = walk in places or (places and is_limited)
                if is_further and not (walk.is_only_checking or await self._goes_on(stop)):
                    return stop, titles
                if walk not in places:
                    stack.push_async_callback(walk.aclose)
                page = await anext(walk, None) or ResultPage()
                unfinished += [walk] * page.has_next
                if not page.has_next and walk.completeness.is_partial and stop is _STOPPED:
                    stop = walk.completeness
                place = places.get(walk, 0)
                places[walk] = place + len(page.records)
                totals[walk] = totals.get(walk) if page.total is None else page.total
                titles.update(record.title for record in page.records)
                typed = " ".join(typed_words(client.recipe, walks[walk]))
                with self._deadline.preparing():
                    self._take(page, place, form, typed)
                total = None if None in totals.values() else sum(filter(None, totals.values()))
                self.outcome = replace(
                    self.outcome,
                    total=None if form.overlaps or client.recipe.is_list else total,
                    has_more=not all(each.is_only_checking for each in unfinished),
                )
        return worst(each.completeness for each in walks), titles

    def _take(self, page: ResultPage, start: int, form: Translation, typed: str) -> None:
        source, schema, fitting = form.source, self._translator.schema, self.outcome.records
        if page.answered_instead:
            remark = f"it answered for “{page.answered_instead}” instead, which was left out"
            self._remarks[remark] = None
        self._page_size = max(self._page_size, len(page.records))
        terms = terms_of(self._translator.question)
        if self._identity is None:
            self._identity = RecordDeduplicator()
        numbers = self._identity.enter(page.records, typed)
        keys = [(n, record.copy) for n, record in zip(numbers, page.records, strict=True)]
        records = (renamed(record, source.recipe.renames) for record in page.records)
        for place, (record, key) in enumerate(zip(records, keys, strict=True), start):
            if key in self._seen or not shows_words(record, form.words):
                continue
            self._records.append(record)
            unchecked, failed = check(record, form.conditions)
            shown = replace(record, fields=schema.renamed(record.fields))
            origin = Origin(source.id, source.site, record.url)
            match = 0 if failed else match_of(record, terms)
            entry = ranked_record(shown, origin, self._roles, place, match, unchecked)
            self.entries.append(replace(entry, failed=failed) if failed else entry)
            fitting += not failed
        self._seen.update(keys)
        self.outcome = replace(self.outcome, records=fitting)
