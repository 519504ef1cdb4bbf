"""The spider that gets the records of one source."""

import logging
import math
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from pydantic import Field
from scrapy import signals

from formhunter.catalog.opening import open_catalog
from formhunter.common.errors import InputError
from formhunter.crawl.jobs.store import FINISHED
from formhunter.crawl.seeding import NOTICE
from formhunter.demo.hosting import practice_site_at
from formhunter.harvest.coverage import Coverage
from formhunter.harvest.model import scope_of
from formhunter.harvest.run import Harvester
from formhunter.items import RecordItem
from formhunter.net.failures import FetchError
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.results.model import Record
from formhunter.sources.client import open_client
from formhunter.sources.completeness import Completeness, partial
from formhunter.spiders.arguments import Arguments
from formhunter.spiders.base import GuardedSpider
from formhunter.topics import known_topics

logger = logging.getLogger(__name__)

_BASES = {
    "stated_total": "the source's own count",
    "last_page": "the last page was reached",
    "recapture": "estimated from the overlap of queries",
}


class HarvestArguments(Arguments):
    """The `-a` arguments of `crawl harvest`."""

    source: str
    query: str | None = None
    max_requests: int = Field(1000, ge=1)


class HarvestSpider(GuardedSpider):
    """Writes the records of one source to the feed, each once."""

    name = "harvest"

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        self.arguments = HarvestArguments.parse(arguments)
        with open_catalog(self.settings) as catalog:
            self.source = catalog.source(self.arguments.source)
        if self.source.recipe is None:
            raise InputError(f"the source {self.source.id} has no recipe: {self._advice}")
        recipe = Recipe.from_json(self.source.recipe)
        if self.arguments.query:
            recipe.values_for(self.arguments.query)  # a form of selects refuses other words
        self.open_job({"source": self.source.id, "query": self.arguments.query}, resources)
        resources.enter_context(practice_site_at(recipe.request.page_url))
        client = resources.enter_context(open_client(self.crawler, recipe))
        scope = scope_of(recipe, self.arguments.query, self._topic_words())
        self._harvester = Harvester(client, scope, self.arguments.max_requests, self.job)
        self._records: int = self.job.get("records", 0) if self.job else 0
        self._unsent = self._harvester.restore()[self._records :]
        self._earlier_records = self._records + len(self._unsent)
        self._end = "interrupted"
        self._recipe, self._client = recipe, client
        self.crawler.signals.connect(self._report, signals.spider_closed)

    async def work(self) -> None:
        if self.source.answers_wrongly:
            self._fail("stale_recipe", f"it was last found not to give its records; {self._advice}")
            return
        self._announce()
        try:
            await self._harvest()
        finally:
            self._store_recipe()

    @property
    def completeness(self) -> Completeness:
        """Whether the feed has all that was asked for, with the proof or the cause."""
        if self.failure:
            return partial(self.failure, "the harvest failed")
        if self._end == "interrupted":
            return partial(self._end, "the harvest was stopped before its end")
        return self._harvester.completeness

    def abort(self, reason: str, message: str) -> None:
        super().abort(reason, message)
        self._set_stats()  # a feed may fail after the closing report

    def progress(self) -> str:
        return (
            f"Records: {self._records}   Queries: {self._harvester.planner.queries}   "
            f"Requests: {self._harvester.requests}/{self.arguments.max_requests}"
        )

    def findings(self) -> list[str]:
        return []

    def summary(self) -> Iterator[str]:
        end = self.completeness
        verdicts = {
            "complete": "Complete",
            "partial": "Incomplete",
            "unknown": "Not proven complete",
        }
        yield f"{verdicts[end.state]}: {end.detail} ({end.reason})"
        yield f"Coverage: {_describe(self._coverage())}"
        if self._harvester.failures:
            yield f"Queries that were refused, failed or cut short: {self._harvester.failures}"
        if self._end == "max_requests":
            yield "The requests are spent: raise -a max_requests to get more"

    def _announce(self) -> None:
        if not (self.job and self.job.is_resumed):
            return
        if self._unsent or (self._harvester.planner.step and not self._harvester.is_spent):
            logger.info("Resuming the job after %d records", self._records, extra=NOTICE)
        else:
            logger.info(FINISHED, self.job.folder, extra=NOTICE)

    async def _send(self, record: Record) -> None:
        if self.job:
            self.journal.begin()
        await self.emit(
            RecordItem(record.title, record.url, dict(record.fields), self.source.id, "")
        )
        self._records += 1
        if self.job:
            self.job.set("records", self._records)
            self.journal.commit()

    async def _harvest(self) -> None:
        try:
            for record in self._unsent:
                await self._send(record)
            async for record in self._harvester.records():
                await self._send(record)
        except (FetchError, StaleRecipeError) as error:
            self._stop(error)
        except InputError as error:
            self._fail("stale_recipe", str(error))
        else:
            # Only a query of the user's may rightly have no records.
            if not (self._records or self.arguments.query):
                self._fail("no_records", "no query found any")
            elif self.arguments.query and self._harvester.completeness.reason == "cut_short":
                self._end = "cut_short"
            else:
                self._end = "exhausted"

    def _stop(self, error: FetchError | StaleRecipeError) -> None:
        """End early: as partial if the source had given records, or else as failed.

        A recipe that stops fitting midway may have met a maintenance page, and so is no failure.
        """
        reason, detail, has_result = error.reason, error.detail, bool(self._records)
        if isinstance(error, StaleRecipeError):
            reason, detail = "stale_recipe", f"{error}; {self._advice}"
            has_result = self._records > self._earlier_records
        if not has_result:
            self._fail(reason, detail)
            return
        self._end = reason
        if reason != "max_requests":
            logger.warning("%s", self._stopped(reason, detail))

    def _store_recipe(self) -> None:
        if self._client.recipe == self._recipe:
            return
        try:
            with open_catalog(self.settings) as catalog:
                catalog.amend_recipe(self.source.id, self._recipe, self._client.recipe)
        except InputError as error:  # a catalogue that is read-only still serves a harvest
            logger.info("What was learned of the source is not stored: %s", error)

    @property
    def _advice(self) -> str:
        return f"run `formhunter crawl recheck -a source={self.source.id}`"

    def _fail(self, reason: str, detail: str) -> None:
        self._end = reason
        self.abort(reason, self._stopped(reason, detail))

    def _stopped(self, reason: str, detail: str) -> str:
        where = f"The harvest of {self.source.site} stopped after {self._records} records"
        return f"{where}: {detail} ({reason})"

    def _topic_words(self) -> list[str]:
        topics = [topic for topic in known_topics() if topic.name == self.source.topic]
        return [word for topic in topics for words in topic.query_words.values() for word in words]

    def _coverage(self) -> Coverage:
        coverage = self._harvester.planner.coverage()
        if self.failure:
            return Coverage(self._records, coverage.least)
        return replace(coverage, records=self._records)

    def _report(self) -> None:
        self.is_partial = self.completeness.is_partial
        self._set_stats()
        logger.info("%s", ". ".join([self.progress(), *self.summary()]))

    def _set_stats(self) -> None:
        coverage, end = self._coverage(), self.completeness
        figures = {
            "complete": end.is_complete,
            "reason": end.reason,
            "records": self._records,
            "requests": self._harvester.requests,
            "queries": self._harvester.planner.queries,
            "failed_queries": self._harvester.failures,
            "least_total": coverage.least,
            "estimated_total": coverage.most,
            "coverage": coverage.share,
            "coverage_basis": coverage.basis,
            "end": self._end,
        }
        for name, value in figures.items():
            self.crawler.stats.set_value(f"formhunter/harvest/{name}", value)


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
