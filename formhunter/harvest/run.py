"""Following a planner's steps on a live source, and keeping its pages in the job."""

import json
import logging
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from formhunter.common.errors import InputError
from formhunter.common.json_values import as_object
from formhunter.crawl.jobs.store import Job
from formhunter.harvest.model import (
    Entry,
    HarvestQuery,
    HarvestStep,
    Scope,
    asked_field,
    scope_of,
    values_of,
)
from formhunter.harvest.planner import NO_WORDS, Planner
from formhunter.net.failures import FetchError
from formhunter.recipes import StaleRecipeError
from formhunter.results.model import Record, ResultPage
from formhunter.sources.client import FULL_EFFORT, GLANCE, SourceClient
from formhunter.sources.completeness import DEAD_LINK, NOT_FINISHED, Completeness, partial
from formhunter.sources.filter_prober import FilterProber
from formhunter.sources.listing import Effort
from formhunter.sources.redaction import Redactor
from formhunter.sources.spilling import SpillingList
from formhunter.sources.walk import Walk

logger = logging.getLogger(__name__)

_MAY_PASS = (
    "http_",
    "error_page",
    "timeout",
    "too_large",
    "past_limit",
    "connection_",
    "samples_lost",
)
"""How the reasons begin for which another query, or a later try, may fare better."""
_EFFORTS = {"glance": GLANCE, "proof": Effort(narrows=False), "full": FULL_EFFORT}
_EMPTY_IN_A_ROW = 5
_PAGING_FAULTS = 3


class _StoredWalk(NamedTuple):
    """The entries of a job that are the pages of one walk."""

    first: HarvestStep
    pages: int
    has_broken_off: bool
    """It ended at a page that could not be had, which may be there by now."""


class Harvester:
    """Asks a source what its planner says, and stores each page in the job, if there is one."""

    def __init__(
        self,
        client: SourceClient,
        scope: Scope,
        max_requests: int,
        job: Job | None,
        *,
        skips: bool = False,
    ) -> None:
        """With `skips`, a query that broke off goes on where it did, and then proves nothing."""
        self._skips = skips
        self.planner = Planner(scope)
        self.failures = 0
        self._scope, self._job = scope, job
        self._unconfirmed: list[Entry] = []
        """The latest entries without records. They may be an outage's, so they are not stored."""
        self._max_requests = max_requests
        self._offset = 0
        """The requests of earlier runs, less those that this one repeats."""
        self._client = client
        self._patience = client.session.crawler.settings.getfloat("FORMHUNTER_OUTAGE_WAIT")
        self._is_one_query = scope.only is not None
        self._paging_faults = 0
        self._has_paged = False
        self._walk: Walk | None = None
        self._is_resumed_walk = False
        self._stop: Completeness | None = None
        self._plainly_found = SpillingList[Record]()
        """This run's records that a query without options has found."""

    @property
    def requests(self) -> int:
        return self._offset + self._client.session.requests

    @property
    def completeness(self) -> Completeness:
        """Whether the records so far are all that were asked for, with the proof or the cause."""
        return self._stop or (NOT_FINISHED if self._unconfirmed else self.planner.completeness())

    def restore(self) -> Iterator[Record]:
        """The records that the job's entries brought. Take them all before anything else."""
        if not self._job:
            return
        _redact_old_entries(self._job)
        self._offset, self.failures = self._job.get("counts", (0, 0))
        walks, trusts_failures = _walks(stored_entries(self._job)), True
        if any(walk.has_broken_off for walk in walks):
            for _ in self._replay(self._job, walks, trusts_failures=True):
                pass
            trusts_failures = self.planner.completeness().is_complete
            self.planner = Planner(self._scope)
        yield from self._replay(self._job, walks, trusts_failures=trusts_failures)

    def _replay(
        self, job: Job, walks: list[_StoredWalk], *, trusts_failures: bool
    ) -> Iterator[Record]:
        """Unless failures are trusted, a query that broke off proves nothing and is asked again."""
        entries = stored_entries(job)
        for walk in walks:
            # An earlier release stored no family, and may have taken an outage for an end.
            is_trusted = walk.first.family and (trusts_failures or not walk.has_broken_off)
            for entry in islice(entries, walk.pages):
                if is_trusted:
                    yield from self.planner.observe(entry)
                else:
                    yield from self.planner.hold(entry.records, entry.step.query.words)
        latest = {(walk.first.part, walk.first.query): walk for walk in walks}
        for walk in latest.values():
            if not trusts_failures and walk.first.family and walk.has_broken_off:
                self.planner.ask_again(walk.first)

    @property
    def is_spent(self) -> bool:
        """Whether an earlier run came to the end of as many requests as this one may send."""
        return bool(self._job and self._job.get("spent", 0) >= self._max_requests)

    async def records(self) -> AsyncIterator[Record]:
        """The new records. Raises FetchError or StaleRecipeError if it must stop before its end."""
        self._limit_requests()
        try:
            if self.is_spent:
                raise FetchError("max_requests", "the requests allowed are spent")
            if self.planner.step or (self._job and self._job.get("is_unfinished", False)):
                self._mark(is_unfinished=True)
                async for record in self._follow_steps():
                    yield record
                if await self._widen():
                    async for record in self._follow_steps():
                        yield record
                self._mark(is_unfinished=False)
        except (FetchError, StaleRecipeError) as error:
            self._stop = partial("outage" if self._is_down else error.reason, error.detail)
            if self._job and error.reason == "max_requests" and not self.is_spent:
                self._job.set("spent", self._max_requests)
                self._store([])
            raise

    def _mark(self, *, is_unfinished: bool) -> None:
        """Note in the job whether work is left, which its entries alone do not show."""
        if self._job:
            self._job.set("is_unfinished", is_unfinished)
            self._store([])

    async def _widen(self) -> bool:
        """Whether a choice that was left at "any" has hidden records, and is now a division."""
        scope, recipe, end = self._scope, self._client.recipe, self.planner.completeness()
        if end.is_partial or end == NO_WORDS or scope.parts:
            return False
        asked, divided = asked_field(recipe, scope.only), {each.name for each in scope.divisions}
        fields = [each for each in recipe.fields if each is not asked and each.name not in divided]
        prober = FilterProber(self._client, self._patience)
        if not await prober.find_hiding(fields, self._plainly_found):
            return False
        self._scope = replace(scope_of(self._client.recipe, scope.only, ()), hints=scope.hints)
        self.planner.widen(self._scope)
        return True

    @property
    def _is_down(self) -> bool:
        return bool(self._walk and self._walk.completeness.reason == "outage")

    def _limit_requests(self) -> None:
        self._client.session.max_requests = self._max_requests - self._offset

    async def _follow_steps(self) -> AsyncIterator[Record]:
        while step := self.planner.step:
            entry = await self._answer(step)
            self._unconfirmed.append(entry)
            is_proven = step.effort != "glance" and not entry.failed
            if entry.records or is_proven:
                self._believe()
            for record in self.planner.observe(entry):
                if not step.query.choices:
                    self._plainly_found.append(record)
                yield record
            # Other queries would go on passing, with records that are misread.
            is_grave = entry.end and entry.end.reason == "layout_changed"
            is_due = is_grave or len(self._unconfirmed) >= _EMPTY_IN_A_ROW or not self.planner.step
            if self._unconfirmed and is_due:
                await self._check_source()

    def _believe(self) -> None:
        entries, self._unconfirmed = self._unconfirmed, []
        self._store(entries)

    def _store(self, entries: list[Entry]) -> None:
        if self._job:
            store_entries(self._job, entries)
            self._job.set("counts", (self.requests, self.failures))
            self._job.db.commit()

    def _effort(self, name: str) -> Effort:
        return replace(_EFFORTS[name], patience=self._patience)

    async def _answer(self, step: HarvestStep) -> Entry:
        try:
            if step.page == 1 or self._walk is None:
                self._is_resumed_walk = step.page > 1
                self._walk = None
                self._walk = self._client.walk(values_of(self._client.recipe, step))
                if self._is_resumed_walk:
                    if self._skips:
                        self._walk.skip(self.planner.hits_so_far(step))
                    return await self._reopen(step)
            return await self._next_entry(step)
        except (FetchError, StaleRecipeError) as error:
            if not self._may_blame_query(error, step):
                raise
            end = partial(error.reason, error.detail)
        except InputError as error:
            if not step.part or self._scope.parts:
                raise
            end = partial("choice_refused", f"a default of its form may narrow it: {error}")
        logger.info("Page %d of the query %r failed: %s", step.page, step.query.words, end.detail)
        self.failures += 1
        return Entry(step, end=end, failed=True)

    async def _reopen(self, step: HarvestStep) -> Entry:
        """The next entry of a query that an earlier run broke off. It is walked from its start."""
        session, before = self._client.session, self.requests
        session.max_requests = session.requests + self._max_requests
        try:
            entry = await self._read(step)
        finally:
            self._refund(before)
        return await self._next_entry(step) if self._is_repeat(entry) else entry

    async def _next_entry(self, step: HarvestStep) -> Entry:
        """The walk's next page. Those that an earlier run has read are passed over, for free."""
        while True:
            before = self.requests
            entry = await self._read(step)
            if not self._is_repeat(entry):
                return entry
            self._refund(before)

    def _is_repeat(self, entry: Entry) -> bool:
        return self._is_resumed_walk and not entry.end and self.planner.has_had(entry)

    def _refund(self, requests: int) -> None:
        if not (self._walk and self._walk.has_skipped):
            self._offset = requests - self._client.session.requests
        self._limit_requests()

    async def _read(self, step: HarvestStep) -> Entry:
        assert self._walk is not None
        self._walk.effort = self._effort(step.effort)
        page = await anext(self._walk, ResultPage())
        end = None if page.has_next else self._walk.completeness
        self._has_paged |= step.page > 1
        self.failures += bool(end and end.is_partial)
        return Entry(step, page.records, page.total, page.total_kind, end)

    def _may_blame_query(self, error: FetchError | StaleRecipeError, step: HarvestStep) -> bool:
        """Whether the error may be this query's alone, rather than the source's.

        Sources answer an empty query, a wildcard or too deep a page in all manner of ways.
        """
        if self._is_down or (self._is_one_query and step.part in ((), *self._scope.parts)):
            return False
        if isinstance(error, FetchError):
            return error.reason.startswith(_MAY_PASS)
        self._paging_faults += step.page > 1
        return self._has_paged or self._paging_faults < _PAGING_FAULTS

    async def _check_source(self) -> None:
        """Believe the unconfirmed entries if a sample finds records, or else wait and ask again."""
        try:
            await self._client.check_samples()
        except (FetchError, StaleRecipeError) as error:
            if not error.reason.startswith(_MAY_PASS):
                raise
            sample = self._client.recipe.samples[0]
            self._walk = self._client.walk(sample.values, self._effort("proof"))
            await anext(self._walk)
            for entry in self._unconfirmed:
                self.planner.ask_again(entry.step)
            self._unconfirmed = []
        else:
            self._believe()


def _walks(entries: Iterable[Entry]) -> list[_StoredWalk]:
    walks: list[_StoredWalk] = []
    for entry in entries:
        first, pages, _ = walks.pop() if walks and entry.step.page > 1 else (entry.step, 0, False)
        walks.append(_StoredWalk(first, pages + 1, entry.failed or entry.end == DEAD_LINK))
    return walks


def _redact_old_entries(job: Job) -> None:
    """Redact the entries of a job from a release that stored records' links as they came."""
    if job.get("is_redacted", False):
        return
    entries, redactor = list(stored_entries(job)), Redactor()
    for entry in entries:
        redactor.learn(entry.records)
    job.db.execute("PRAGMA secure_delete = ON")  # or the old rows stay in the file
    job.db.execute("DELETE FROM entries")
    store_entries(job, (replace(each, records=redactor.redact(each.records)) for each in entries))
    job.set("is_redacted", True)


def store_entries(job: Job, entries: Iterable[Entry]) -> None:
    rows = ((json.dumps(entry, default=as_object),) for entry in entries)
    job.db.executemany("INSERT INTO entries VALUES (?)", rows)


def stored_entries(job: Job) -> Iterator[Entry]:
    for (text,) in job.db.execute("SELECT entry FROM entries ORDER BY rowid"):
        entry = json.loads(text)
        step, asked = entry["step"], entry["step"]["query"]
        query = HarvestQuery(asked["words"], tuple(map(tuple, asked["choices"])), asked["box"])
        part = tuple(map(tuple, step.get("part", ())))
        yield Entry(
            HarvestStep(**{"family": "", **step, "query": query, "part": part}),
            tuple(Record(**each) for each in entry["records"]),
            entry["total"],
            entry.get("total_kind", "exact"),
            Completeness(**entry["end"]) if entry.get("end") else None,
            entry["failed"],
        )
