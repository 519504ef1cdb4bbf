"""The spider that gets the records of a source, or of all the databases of a topic."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, ClassVar

from formhunter.catalog.opening import open_catalog
from formhunter.common.errors import InputError
from formhunter.common.text import fold
from formhunter.crawl.jobs.store import FINISHED, Job
from formhunter.crawl.seeding import NOTICE
from formhunter.harvest.database import DatabaseHarvest
from formhunter.harvest.feeding import HarvestRun
from formhunter.harvest.targets import Target
from formhunter.net.failures import CrawlStoppedError
from formhunter.sources.client import SourceClient
from formhunter.spiders.arguments import DatabaseArguments
from formhunter.spiders.databases import DatabasesSpider

logger = logging.getLogger(__name__)


class HarvestSpider(DatabasesSpider):
    """Writes records to the feed, each once."""

    name = "harvest"
    labels: ClassVar = {"records": "Records", "pages": "Record pages", "queries": "Queries"}

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        self.arguments = asked = DatabaseArguments.parse(arguments)
        self.catalog = resources.enter_context(open_catalog(self.settings))
        identity = {
            "source": asked.source and self.catalog.source(asked.source).id,
            "topic": None if asked.source else fold(asked.topic or ""),
            "query": asked.query,
            "field": asked.field or None,
            "details": asked.details or None,
        }
        self.open_job(identity, resources)
        # A database's entries belong to the form that was asked.
        in_use = set(self.job.get("sources", ()) if self.job else ())
        self.choose(in_use, resources, may_switch=False)
        if self.job:
            self.job.set("sources", [target.source.id for target in self.targets])

    async def work(self) -> None:
        if self.job and self.job.is_resumed:
            budget, sent = self.job.get("finished_with"), self.journal.size()
            if budget is not None and self.arguments.budget <= budget:
                logger.info(FINISHED, self.job.folder, extra=NOTICE)
            else:
                logger.info("Resuming the job after %d records", sent, extra=NOTICE)
        await super().work()
        if self.job:
            self.job.set("finished_with", self._finished_with())
            self.job.db.commit()

    def _finished_with(self) -> float | None:
        """The greatest `max_requests` with which another run would have nothing to do."""
        ends = {report.figures.get("end") for report in self.reports.values()}
        if not ends <= {"exhausted", "cut_short", "max_requests"}:
            return None
        if "max_requests" not in ends:
            return float("inf")
        return None if self.arguments.details else self.arguments.budget

    @contextmanager
    def open_run(self, target: Target, client: SourceClient) -> Iterator[HarvestRun]:
        asked, entries, prefix = self.arguments, self.job, ""
        with ExitStack() as resources:
            if self.job and not asked.source:
                prefix = f"{target.source.id} "
                try:
                    entries = Job(self.job.folder / target.source.id)
                except InputError as error:
                    self.abort("job_failed", str(error))
                    raise CrawlStoppedError from error
                resources.callback(entries.close)
            harvest = DatabaseHarvest(client, target, asked.budget, entries)
            job = (self.job, self.journal, prefix) if self.job else None
            yield HarvestRun(harvest, self.emit, job, details=asked.details)
