"""Following a planner's steps on a live source, and keeping its pages in the job."""

import json
import logging
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import asdict, replace

from formhunter.crawl.jobs.store import Job
from formhunter.harvest.model import Entry, HarvestQuery, HarvestStep, Scope, values_of
from formhunter.harvest.planner import Planner
from formhunter.net.failures import FetchError
from formhunter.recipes import StaleRecipeError
from formhunter.results.model import Record, ResultPage
from formhunter.sources.client import SourceClient
from formhunter.sources.redaction import Redactor

logger = logging.getLogger(__name__)

_MAYBE_THE_QUERY = ("http_", "error_page", "timeout", "too_large", "past_limit", "connection_lost")
_FAILURES_IN_A_ROW = 4
_PAGING_FAULTS = 3


class Harvester:
    """Asks a source what its planner says, and stores each page in the job, if there is one."""

    def __init__(
        self, client: SourceClient, scope: Scope, max_requests: int, job: Job | None
    ) -> None:
        self.planner = Planner(scope)
        self.pages_read = 0
        self.failures = 0
        self._first_cut: str | None = None
        self._job = job
        self._unstored: list[Entry] = []
        self._max_requests = max_requests
        self._offset = 0
        """The requests of earlier runs, less those that this one repeats."""
        self._client = client
        self._is_one_query = scope.only is not None
        self._failures_in_a_row = 0
        self._paging_faults = 0
        self._has_paged = False
        self._pages: AsyncIterator[ResultPage] | None = None

    @property
    def requests(self) -> int:
        return self._offset + self._client.session.requests

    def restore(self) -> list[Record]:
        """Go through the job's entries, and return the records that they brought."""
        if not self._job:
            return []
        _redact_old_entries(self._job)
        counts = self._job.get("harvest", (0, 0, 0, False, None))
        self._offset, self.pages_read, self.failures, self._has_paged, self._first_cut = counts
        records = []
        for entry in stored_entries(self._job):
            if entry.step != self.planner.step:
                raise self._job.error("the source's recipe or topic has changed; name another")
            records += self.planner.observe(entry)
        return records

    @property
    def is_spent(self) -> bool:
        """Whether an earlier run came to the end of as many requests as this one may send."""
        return bool(self._job and self._job.get("spent", 0) >= self._max_requests)

    async def records(self) -> AsyncIterator[Record]:
        """The new records. Raises FetchError or StaleRecipeError when the source is at fault."""
        if self.is_spent:
            raise FetchError("max_requests", "the requests allowed are spent")
        self._client.session.max_requests = self._max_requests - self._offset
        try:
            async for record in self._follow_steps():
                yield record
        except FetchError as error:
            if self._job and error.reason == "max_requests":
                self._job.set("spent", self._max_requests)
                self._store_counts(self._job)
            raise

    async def _follow_steps(self) -> AsyncIterator[Record]:
        while step := self.planner.step:
            entry = await self._answer(step)
            self._unstored.append(entry)
            if not entry.failed:  # or it waits until the source is known to be up
                self._store()
            for record in self.planner.observe(entry):
                yield record
            if self._failures_in_a_row >= _FAILURES_IN_A_ROW:
                await self._check_source()
        if self._failures_in_a_row:
            await self._check_source()
        if self._first_cut and self._is_one_query:
            raise FetchError("cut_short", self._first_cut)

    def _store(self) -> None:
        entries, self._unstored = self._unstored, []
        if self._job:
            store_entries(self._job, entries)
            self._store_counts(self._job)

    def _store_counts(self, job: Job) -> None:
        counts = self.requests, self.pages_read, self.failures, self._has_paged, self._first_cut
        job.set("harvest", counts)
        job.db.commit()

    async def _open(self, step: HarvestStep) -> AsyncIterator[ResultPage]:
        """The query's pages, from the step's page on.

        A later page's address may live only in a session, so a resumed query pages up to it.
        """
        pages = self._client.pages(values_of(self._client.recipe, step.query))
        if step.page > 1:
            session, before = self._client.session, self.requests
            session.max_requests = session.requests + self._max_requests
            try:
                for _ in range(step.page - 1):
                    await anext(pages, None)
            finally:
                self._offset = before - session.requests
                session.max_requests = self._max_requests - self._offset
        return pages

    async def _answer(self, step: HarvestStep) -> Entry:
        try:
            if step.page == 1 or self._pages is None:
                self._pages = await self._open(step)
            page = await anext(self._pages, ResultPage())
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
        if not (self._first_cut or self._is_one_query):
            logger.warning("The source cuts lists short of their stated totals; asking for others")
        self._first_cut = self._first_cut or error.detail
        self.failures += 1

    def _may_blame_query(self, error: FetchError | StaleRecipeError, step: HarvestStep) -> bool:
        """Whether the error may be this query's alone, rather than the source's.

        Sources answer an empty query, a wildcard or too deep a page in all manner of ways.
        """
        if self._is_one_query:
            return False
        if isinstance(error, FetchError):
            return error.reason.startswith(_MAYBE_THE_QUERY)
        self._paging_faults += step.page > 1
        return self._has_paged or self._paging_faults < _PAGING_FAULTS

    async def _check_source(self) -> None:
        """Ask what the recipe was learned from. If that fails too, the source is at fault."""
        await self._client.check_samples()
        self._failures_in_a_row = 0
        self._store()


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
    rows = ((json.dumps(asdict(entry)),) for entry in entries)
    job.db.executemany("INSERT INTO entries VALUES (?)", rows)


def stored_entries(job: Job) -> Iterator[Entry]:
    for (text,) in job.db.execute("SELECT entry FROM entries ORDER BY rowid"):
        entry = json.loads(text)
        step, records = entry.pop("step"), entry.pop("records")
        asked = step["query"]
        query = HarvestQuery(asked["words"], tuple(map(tuple, asked["choices"])), asked["box"])
        yield Entry(
            HarvestStep(query, step["page"]), tuple(Record(**each) for each in records), **entry
        )
