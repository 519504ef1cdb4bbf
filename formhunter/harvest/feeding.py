"""Handing one database's harvest to the feed."""

import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import replace

from formhunter.crawl.jobs.feeds import ItemJournal
from formhunter.crawl.jobs.store import Job
from formhunter.harvest.coverage import Coverage
from formhunter.harvest.database import INTERRUPTED, DatabaseHarvest
from formhunter.harvest.details import PageCounts, with_details
from formhunter.harvest.keys import KeyedRecord
from formhunter.harvest.report import Report
from formhunter.items import RecordItem
from formhunter.sources.completeness import Completeness, partial, worst

_BASES = {
    "stated_total": "the source's own count",
    "last_page": "the last page was reached",
    "recapture": "estimated from the overlap of queries",
}


class HarvestRun:
    """Writes the records of one database that fit, each once, also over the runs of a job."""

    def __init__(
        self,
        harvest: DatabaseHarvest,
        emit: Callable[[object], Awaitable[None]],
        job: tuple[Job, ItemJournal, str] | None,
        *,
        details: bool,
    ) -> None:
        """`job` ends in the prefix of this database's facts in it."""
        self._harvest, self._emit, self._job, self._details = harvest, emit, job, details
        self._counts = dict.fromkeys(("records", "left_out", "unchecked"), 0)
        self._pages = PageCounts()
        if job:
            facts, _, prefix = job
            self._counts = {name: facts.get(prefix + name, 0) for name in self._counts}
            self._pages.refused.update(facts.get(prefix + "refused", {}))
            self._pages.failed.update(facts.get(prefix + "failed", {}))
        self._shown: set[str] = set()
        """The fields of its records, if they have links."""
        self._is_done = False

    async def run(self) -> None:
        records = self._unsent()
        if self._details:
            records = with_details(self._harvest, records, self._pages, waits=bool(self._job))
        async for keyed in records:
            await self._send(keyed)
        self._is_done = True

    def report(self) -> Report:
        harvest, end = self._harvest, self._completeness()
        harvester, coverage = harvest.harvester, self._coverage()
        counts = {
            "records": self._counts["records"],
            "queries": harvester.planner.queries,
            "requests": harvester.requests,
            "failed_queries": harvester.failures,
            **({"pages": self._pages.read} if self._details else {}),
        }
        figures = {
            "least_total": coverage.least,
            "estimated_total": coverage.most,
            "coverage": coverage.share,
            "coverage_basis": coverage.basis,
            "end": self._end(end),
        }
        return Report(end, self._has_failed(), counts, figures, [*self._notes(coverage, end)])

    async def _unsent(self) -> AsyncIterator[KeyedRecord]:
        sent = sum(self._counts.values())
        async for keyed in self._harvest.records():
            if keyed.record.url:
                self._shown.update(keyed.record.fields)
            if (sent := sent - 1) < 0:
                yield keyed

    async def _send(self, keyed: KeyedRecord) -> None:
        record, fit = keyed.record, self._harvest.fit_of(keyed.record)
        name = {"fits": "records", "fails": "left_out", "unchecked": "unchecked"}[fit]
        if self._job:
            self._job[1].begin()
        if fit == "fits":
            source = self._harvest.target.source.id
            fields = dict(self._harvest.shown(record).fields)
            await self._emit(RecordItem(record.title, record.url, fields, source, keyed.key))
        self._counts[name] += 1
        if self._job:
            job, journal, prefix = self._job
            job.set(prefix + name, self._counts[name])
            if self._details:
                job.set(prefix + "refused", self._pages.refused)
                job.set(prefix + "failed", self._pages.failed)
            journal.commit()

    def _has_failed(self) -> bool:
        """A recipe that stops fitting midway may have met a maintenance page: that is partial."""
        harvest, stop = self._harvest, self._harvest.stop
        if stop is None or stop == INTERRUPTED:
            return False
        return not (harvest.fresh or (harvest.restored and stop.reason != "stale_recipe"))

    def _completeness(self) -> Completeness:
        if not self._is_done:
            return INTERRUPTED
        if self._has_failed() and self._harvest.stop:
            return self._harvest.stop
        ends = [self._harvest.completeness, self._pages.shortfall()]
        if refusals := self._pages.refusals():
            ends.append(partial("pages_refused", refusals))
        counts = self._counts
        ends.append(self._harvest.doubt_of(counts["unchecked"], sum(counts.values())))
        return worst([each for each in ends if each])

    def _end(self, end: Completeness) -> str:
        if stop := self._harvest.stop or (self._pages.stop if self._pages.due else None):
            return stop.reason
        if end == INTERRUPTED or (self._harvest.target.query and end.reason == "cut_short"):
            return end.reason
        return "exhausted"

    def _coverage(self) -> Coverage:
        coverage, records = self._harvest.harvester.planner.coverage(), self._counts["records"]
        if self._harvest.target.translator:  # what was left out says nothing of what is missing
            is_whole = self._completeness().is_complete
            return Coverage(records, records, *((records, "last_page") if is_whole else ()))
        if self._has_failed():
            return Coverage(records, coverage.least)
        return replace(coverage, records=records)

    def _notes(self, coverage: Coverage, end: Completeness) -> Iterator[str]:
        yield f"Coverage: {_describe(coverage)}"
        if failures := self._harvest.harvester.failures:
            yield f"Queries that were refused, failed or cut short: {failures}"
        if self._end(end) == "max_requests":
            yield "The requests are spent: raise -a max_requests to get more"
        if self._shown and not self._details and (note := self._note_on_pages()):
            yield f"{note}: add -a details=true to read them"

    def _note_on_pages(self) -> str:
        """What record pages hold beyond the listing, by the recipe or else by the topic."""
        template, topic = self._harvest.client.recipe.record_page, self._harvest.target.topic
        if template:
            more = [name for name in template.usual if name not in self._shown]
            return f"Record pages hold more ({', '.join(more)})" if more else ""
        known = topic.fields if topic else ()
        wanted = (f.name for f in known if f.is_common or f.identifies or f.name == "description")
        titles = {each.name for each in known if each.is_title}
        more = [name for name in wanted if name not in self._shown | titles]
        return f"Record pages may hold more ({', '.join(more)})".removesuffix(" ()")


def _describe(coverage: Coverage) -> str:
    best = math.ceil(100 * coverage.best_share)
    if coverage.most is None:
        is_bounded = coverage.least > coverage.records
        return f"unknown; at most {best}% of {coverage.least} or more" if is_bounded else "unknown"
    worst = 100 * coverage.records // coverage.most if coverage.most else 100
    if coverage.least == coverage.most:
        return f"{worst}% of {coverage.most} records ({_BASES[coverage.basis]})"
    sizes = f"{coverage.least} to {coverage.most} records"
    return f"{worst}% to {best}% of {sizes} ({_BASES[coverage.basis]})"
