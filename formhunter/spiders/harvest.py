"""The spider that gets the records of one source."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

from pydantic import Field

from formhunter.catalog.opening import open_catalog
from formhunter.common.errors import InputError
from formhunter.crawl.jobs.store import FINISHED
from formhunter.crawl.seeding import NOTICE
from formhunter.demo.hosting import practice_site_at
from formhunter.harvest.model import scope_of
from formhunter.harvest.run import Harvester
from formhunter.items import RecordItem
from formhunter.net.failures import FetchError
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.results.model import Record
from formhunter.sources.client import open_client
from formhunter.spiders.arguments import Arguments
from formhunter.spiders.base import GuardedSpider
from formhunter.topics import known_topics

logger = logging.getLogger(__name__)

_BASES = {
    "stated_total": "the source's own count",
    "last_page": "the last page was reached",
    "recapture": "by capture and recapture, which tends to flatter",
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
        self._end = "interrupted"

    async def work(self) -> None:
        self._announce()
        try:
            await self._harvest()
        finally:
            self._report()

    def progress(self) -> str:
        return (
            f"Records: {self._records}   Queries: {self._harvester.planner.queries}   "
            f"Requests: {self._harvester.requests}/{self.arguments.max_requests}"
        )

    def findings(self) -> list[str]:
        return []

    def summary(self) -> Iterator[str]:
        coverage = self._harvester.planner.coverage()
        if coverage.share is None or self._is_estimate_void():
            yield "Coverage: unknown"
        else:
            yield (
                f"Coverage: {int(coverage.share * 100)}% of an estimated "
                f"{coverage.estimated_total} records ({_BASES[coverage.basis]})"
            )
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
        await self.emit(RecordItem(record.title, record.url, dict(record.fields), self.source.id))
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
        except StaleRecipeError as error:
            self._fail("stale_recipe", f"{error}; {self._advice}")
        except FetchError as error:
            if error.reason == "max_requests" and self._has_result():
                self._end = error.reason
            else:
                self._fail(error.reason, error.detail)
        except InputError as error:
            self._fail("stale_recipe", str(error))
        else:
            if self._has_result():
                self._end = "exhausted"
            else:
                self._fail("no_records", "no query found any")

    def _has_result(self) -> bool:
        """Only a query of the user's may rightly have no records."""
        return bool(self._records or (self.arguments.query and self._harvester.pages_read))

    @property
    def _advice(self) -> str:
        return f"run `formhunter crawl recheck -a source={self.source.id}`"

    def _fail(self, reason: str, detail: str) -> None:
        self._end = reason
        where = f"The harvest of {self.source.site} stopped after {self._records} records"
        self.abort(reason, f"{where}: {detail} ({reason})")

    def _topic_words(self) -> list[str]:
        topics = [topic for topic in known_topics() if topic.name == self.source.topic]
        return [word for topic in topics for words in topic.query_words.values() for word in words]

    def _is_estimate_void(self) -> bool:
        """A source that broke off has shown too little of itself, unless it stated its count."""
        return bool(self.failure) and self._harvester.planner.coverage().basis != "stated_total"

    def _report(self) -> None:
        coverage = self._harvester.planner.coverage()
        figures = {
            "records": self._records,
            "requests": self._harvester.requests,
            "queries": self._harvester.planner.queries,
            "failed_queries": self._harvester.failures,
            "estimated_total": coverage.estimated_total,
            "coverage": None if self._is_estimate_void() else coverage.share,
            "coverage_basis": coverage.basis,
            "end": self._end,
        }
        for name, value in figures.items():
            self.crawler.stats.set_value(f"formhunter/harvest/{name}", value)
        logger.info("%s", ". ".join([self.progress(), *self.summary()]))
