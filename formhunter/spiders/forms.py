"""The spiders that find and verify the forms of the seed sites."""

import asyncio
import logging
import shlex
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from formhunter import signals
from formhunter.catalog.opening import open_catalog
from formhunter.common.errors import InputError
from formhunter.common.text import fold
from formhunter.common.urls import host_of
from formhunter.crawl.context import CrawlContext
from formhunter.crawl.form_context import FormContext
from formhunter.crawl.jobs.sites import JobVisits
from formhunter.crawl.queue.connection import QueueError, queue_url
from formhunter.crawl.queue.worker import SharedQueue, WorkerFeeds
from formhunter.crawl.revisits import may_pass
from formhunter.crawl.seeding import Seeding
from formhunter.crawl.site_list import Site, SiteList, SiteReport
from formhunter.crawl.site_queue import ListQueue, SiteQueue
from formhunter.crawl.visit import Visit
from formhunter.demo.hosting import practice_site_at
from formhunter.extensions.feeds import are_prompt
from formhunter.items import FormItem
from formhunter.net.addresses import AllowedHosts
from formhunter.net.memory import cheap_collection
from formhunter.net.session import Session
from formhunter.net.stopping import ensure_running
from formhunter.spiders.arguments import FormArguments
from formhunter.spiders.base import GuardedSpider
from formhunter.spiders.practice import PracticeSiteStarter
from formhunter.topics import Topic, known_topics, load_topic

logger = logging.getLogger(__name__)

_TOTAL = "formhunter/sites/total"


class FormsSpider(GuardedSpider):
    """Visits sites, and passes each of their forms through the pipelines to the feed."""

    name = "forms"
    default_topic: ClassVar[str | None] = None
    stores_forms: ClassVar[bool] = True
    reads_catalog: ClassVar[bool] = True
    arguments: FormArguments
    arguments_model: ClassVar[type[FormArguments]] = FormArguments
    _job_visits: JobVisits | None = None

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        preset = {"topic": self.default_topic} if self.default_topic else {}
        self.arguments = self.arguments_model.parse(preset | arguments)
        self.topic, self.known_topics = self.read_topics()
        self.contexts: dict[str, FormContext] = {}
        self.queue = self.open_queue(resources)

    def create_stores(self, resources: ExitStack) -> None:
        if self.stores_forms:
            self.catalog = resources.enter_context(open_catalog(self.settings, create=True))

    def open_queue(self, resources: ExitStack) -> SiteQueue[Any]:
        """The queue in Redis if one is named and no seeds are, or else the list of seeds."""
        given, seeds = self.arguments.queue, self.arguments.seeds
        if given and seeds:
            raise InputError("give seeds or queue, not both: `formhunter enqueue` queues seeds")
        if not seeds and (
            url := queue_url(given.get_secret_value() if given else None, self.settings)
        ):
            feeds = WorkerFeeds(
                self.journal,
                are_prompt=partial(are_prompt, self.crawler),
                have_failed=lambda: "feed_failed" in self.failures,
            )
            return SharedQueue(self.crawler, url, resources, practice_site_at, feeds)
        return ListQueue(self.read_seeds(resources))

    def refuse_shared_queue(self) -> None:
        if self.arguments.queue:
            raise InputError(f"{self.name} cannot take its sites from a queue")

    def read_seeds(self, resources: ExitStack) -> SiteList:
        """The sites of the seeds. With JOBDIR, the job is opened and keeps the list."""
        if self.stores_forms:
            self.open_job(self.arguments.identity(), resources)
        sites = SiteList(self.job.db if self.job else None)
        resources.callback(sites.close)
        sites.add(Seeding(self.topic, PracticeSiteStarter(resources)).seeds(self.arguments.seeds))
        if not sites.size:
            raise InputError(f"no site to crawl in {self.arguments.seeds or 'seeds.txt'}")
        if self.job:
            self._job_visits = JobVisits(self.job, self.journal, sites)
        return sites

    def read_topics(self) -> tuple[Topic | None, Sequence[Topic]]:
        """The topic asked for, and all that records may be about."""
        return load_topic(self.arguments.topic) if self.arguments.topic else None, known_topics()

    def crawl_context(self) -> CrawlContext:
        return CrawlContext(
            topic=self.topic,
            max_depth=self.arguments.depth,
            max_pages=self.arguments.limit,
            max_forms=self.settings.getint("FORMHUNTER_MAX_FORMS"),
            stop_at=self.arguments.stop,
            may_probe=self.arguments.probe,
            allows_browser=self.arguments.browser == "auto",
            emit_form=self.emit_form,
            catalog=self.catalog if self.reads_catalog else None,
        )

    async def work(self) -> None:
        """Visit each site in a coroutine of its own, so that none can hold up another."""
        stats = self.crawler.stats
        if self._job_visits:
            self._job_visits.resume(stats, self.queue.total)
        stats.set_value(_TOTAL, self.queue.total)
        is_list = isinstance(self.queue, ListQueue)
        try:
            with cheap_collection():
                await self.queue.run(
                    self._crawl_site, self.sites_at_once(self.queue.total if is_list else None)
                )
        except QueueError as error:
            self.abort("queue_failed", str(error))
        stats.set_value(_TOTAL, self.queue.total)
        if self._job_visits:
            self._job_visits.advise()

    async def emit_form(self, item: FormItem, context: FormContext) -> None:
        form_id = item.id  # the item leaves with its source's ID
        self.contexts[form_id] = context
        try:
            await self.process_form(item)
        finally:
            del self.contexts[form_id]
        if context.stop:
            raise context.stop
        if item.verdict == "unverified" and may_pass(item.reason):
            context.visit.report.doubt = item.reason

    async def process_form(self, item: FormItem) -> None:
        await self.emit(item)

    async def verdict_given(self, item: Mapping[str, Any]) -> str | None:
        """The verdict that the user has given a form, if any."""
        if not self.reads_catalog:
            return None
        return await asyncio.to_thread(self.catalog.verdict_given, item["id"])

    def topics_for(self, context: FormContext) -> list[Topic]:
        """Every topic that the records may be about. The first supplies the queries."""
        asked = [self.topic] if self.topic else []
        names = {fold(topic.name) for topic in asked}
        topics = asked + [topic for topic in self.known_topics if fold(topic.name) not in names]
        labels = [control.label or control.name for control in context.form.controls]
        return sorted(
            topics, key=lambda topic: -len({topic.field_for(each) for each in labels} - {None})
        )

    async def _crawl_site(self, site: Site, loopback_only: bool) -> Visit:
        if self.job:
            self.journal.begin()
        allowed_hosts = AllowedHosts.of_seeds(
            [host_of(seed.url) for seed in site.seeds if site.may_be_private],
            loopback_only=loopback_only,
            trusted=self.settings.getlist("FORMHUNTER_PRIVATE_HOSTS"),
        )
        time_limit = self.settings.getfloat("FORMHUNTER_SITE_TIMEOUT")
        with Session(self.crawler, allowed_hosts, time_limit=time_limit) as session:
            session.sites = replace(session.sites, is_home_named=site.is_given and not site.moves)
            visit: Visit = self.queue.new_visit(self.crawl_context(), site, session)
            try:
                await visit.run()
            except sqlite3.Error:
                raise
            except Exception as error:
                fault = self.note_fault(error, f"The visit to {site.name}")
                visit.report.reason, visit.report.detail = fault
            visit.report.requests = session.requests
        ensure_running(self.crawler)  # or the visit may have lost a form
        self.queue.finish(visit)
        self._report(visit.report)
        return visit

    def _report(self, report: SiteReport) -> None:
        stats = self.crawler.stats
        stats.set_value(_TOTAL, self.queue.total)
        for name, number in report.counts().items():
            stats.inc_value(name, number)
        if report.reason == "moved":
            logger.info("%s has moved: %s", report.site, report.detail)
        elif report.reason:
            what = "Left %s early" if report.pages else "Could not crawl %s"
            logger.warning(what + ": %s (%s)", report.site, report.detail, report.reason)
        elif report.seed_problem:
            logger.warning("Could not read a seed of %s: %s", report.site, report.seed_problem)
        if report.addable:
            advice = "No form of %s gave a source, but its seed lists records: formhunter add %s"
            logger.warning(advice, report.site, shlex.quote(report.addable))
        if report.pages and report.problems:
            causes = ", ".join(f"{n} {reason}" for reason, n in report.problems.most_common())
            logger.info("Pages not read on %s: %s", report.site, causes)
        logger.info(
            "Finished %s: %d pages, %d requests, %d forms, %d sources",
            report.site,
            report.pages,
            report.requests,
            report.verdicts.total(),
            report.verdicts["deep_web"],
        )
        if self._job_visits:
            self._job_visits.commit(report, stats)
        self.crawler.signals.send_catch_log(signals.site_finished, report=report)


class BookFormsSpider(FormsSpider):
    """`forms` with the topic Book."""

    name = "book_forms"
    default_topic = "Book"


class JobFormsSpider(FormsSpider):
    """`forms` with the topic Job."""

    name = "job_forms"
    default_topic = "Job"
