"""The base of FormHunter's spiders."""

import asyncio
import logging
import sqlite3
import sys
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.reactor import is_asyncio_reactor_installed, is_reactor_installed
from twisted.python.failure import Failure

from formhunter.addon import Addon
from formhunter.common.errors import InputError
from formhunter.crawl.feeds import add_default_feed, check_feeds
from formhunter.crawl.jobs.feeds import ItemJournal
from formhunter.crawl.jobs.store import Job
from formhunter.crawl.seeding import NOTICE
from formhunter.net.failures import CrawlStoppedError, local_fault
from formhunter.net.internals import (
    IncompatibleLibraryError,
    check_names,
    check_pinning,
    scrape_item,
)
from formhunter.net.login import adopt_login
from formhunter.net.logs import redact_scrapy_logs
from formhunter.net.open_files import PER_SOURCE, sources_at_once
from formhunter.net.options import check_settings, classifier_of, sites_of
from formhunter.net.stopping import ensure_running
from formhunter.prequery import Classifier
from formhunter.spiders.arguments import Arguments

logger = logging.getLogger(__name__)


class GuardedSpider(Spider):
    """A spider that sends its requests through sessions, and so cannot run without the guards."""

    arguments: Arguments = Arguments()
    given: dict[str, Any]
    """The arguments as they were given."""
    classifier: Classifier
    _resources: ExitStack
    _job_folder: str | None
    _new_feed: Path | None
    job: Job | None = None
    journal: ItemJournal
    failure: str | None = None
    """Why the crawl was aborted."""
    failures: frozenset[str] = frozenset()
    """That reason, and those of what failed while it closed."""
    is_partial = False
    """Whether something is known or likely to be missing from what the crawl gave."""

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        settings.setdefault_in_component_priority_dict("ADDONS", Addon, 0)
        # A runner lays its own settings over those of a crawler that it is handed.
        settings.set("ADDONS", settings.getdict("ADDONS"), priority="spider")

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args)
        spider.given = dict(kwargs)
        _check_reactor(crawler.settings)
        check_names()
        check_settings(crawler.settings)
        check_feeds(crawler.settings)
        # Read now, so that a bad setting is not blamed on a source.
        spider.classifier = classifier_of(crawler)
        adopt_login(spider, kwargs)
        sites_of(crawler)
        redact_scrapy_logs()
        spider._job_folder = crawler.settings["JOBDIR"]
        # Scrapy would keep an empty queue there, and unpickle whatever it finds.
        crawler.settings.set("JOBDIR", None, crawler.settings.maxpriority())
        spider.journal = ItemJournal(None, crawler.signals)
        with ExitStack() as resources:
            try:
                spider.prepare(kwargs, resources)
                spider._new_feed = add_default_feed(crawler.settings, spider.name, spider.job)
            except sqlite3.Error as error:
                raise InputError(spider._storage_fault(error)) from error
            spider._resources = resources.pop_all()
        crawler.signals.connect(spider.journal.hold, signals.item_scraped)
        crawler.signals.connect(spider.release, signals.engine_stopped)
        return spider

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        """Check the arguments and open what the crawl needs. Raises InputError."""
        raise NotImplementedError

    def create_stores(self, resources: ExitStack) -> None:
        """Create what the crawl writes to, once its feeds are accepted. Raises InputError."""

    @contextmanager
    def checking_feeds(self) -> Iterator[None]:
        """The last checks, which need every add-on's settings. A refused crawl stores nothing."""
        try:
            yield
            self.create_stores(self._resources)
            if self.job:
                self.job.db.commit()
        except (InputError, sqlite3.Error) as error:
            self.release()  # the engine will not start, and so will not stop
            if self._new_feed:
                self._new_feed.unlink(missing_ok=True)
            if isinstance(error, InputError):
                raise
            raise InputError(self._storage_fault(error)) from error

    async def work(self) -> None:
        """The whole crawl. It hands its items to `emit`."""
        raise NotImplementedError

    def open_job(self, arguments: Mapping[str, Any], resources: ExitStack) -> None:
        """Begin or resume the job in JOBDIR, if that is set. `arguments` may never change."""
        if self._job_folder:
            self.job = Job(Path(self._job_folder).expanduser())
            resources.callback(self.job.close)
            self.job.bind({"spider": self.name, **arguments})
            self.journal = ItemJournal(self.job, self.crawler.signals)

    async def start(self) -> AsyncIterator[Any]:
        try:
            await check_pinning(self.crawler)
            if self.job:
                self.journal.replay()
            with suppress(CrawlStoppedError):
                await self.work()
        except* IncompatibleLibraryError as errors:
            self.abort("incompatible_library", str(errors.exceptions[0]))
        except* sqlite3.Error as errors:
            self.abort("job_failed", self._storage_fault(errors.exceptions[0]))
        return
        yield  # Scrapy wants a generator

    async def emit(self, item: object) -> None:
        """Pass an item through the pipelines to the feed or, in a job, to the journal."""
        ensure_running(self.crawler)
        await scrape_item(self.crawler, item)

    def sites_at_once(self, total: int | None = None, files_each: int = PER_SOURCE) -> int:
        """FORMHUNTER_CONCURRENT_SITES, or as many of `total` sites as there are open files for."""
        wanted = min(self.settings.getint("FORMHUNTER_CONCURRENT_SITES"), total or sys.maxsize)
        if (most := sources_at_once(wanted, files_each)) < wanted:
            notice = "This machine has open files for %d sites at once, not %d: raise `ulimit -n`"
            logger.info(notice, most, wanted, extra=NOTICE)
        return most

    def note_fault(self, error: Exception, subject: str) -> tuple[str, str]:
        """The reason and detail for an error that ended the work on a site, but is not the site's.

        One odd site must not end a crawl of thousands. A stop of the whole crawl is raised again.
        """
        if fault := local_fault(error):
            self.is_partial = True
            reason, detail = fault.reason, fault.detail
        elif isinstance(error, CrawlStoppedError):
            raise error
        else:
            ensure_running(self.crawler)
            logger.error("%s failed", subject, exc_info=error)
            reason, detail = "internal_error", type(error).__name__
            # CLOSESPIDER_ERRORCOUNT counts these.
            failure = Failure(error)  # type: ignore[no-untyped-call]
            self.crawler.signals.send_catch_log(
                signals.spider_error, failure=failure, response=None, spider=self
            )
        return reason, detail

    def abort(self, reason: str, message: str) -> None:
        """Stop the crawl as failed. What has reached the feed stays there."""
        if reason not in self.failures:
            self.failures |= {reason}
            logger.error("%s", message)
        if self.failure is None:
            self.failure = reason
            closing = self.crawler.engine.close_spider_async(reason=reason)
            self._closing = asyncio.ensure_future(closing)

    def release(self) -> None:
        """Close what `prepare` opened."""
        self._resources.close()

    def _storage_fault(self, error: Exception) -> str:
        return str(self.job.error(error)) if self.job else f"cannot write a temporary file: {error}"


def _check_reactor(settings: BaseSettings) -> None:
    needed, named = default_settings.TWISTED_REACTOR, settings["TWISTED_REACTOR"]
    if not settings.getbool("TWISTED_REACTOR_ENABLED"):
        remedy = "set TWISTED_REACTOR_ENABLED=True"
    elif named != needed and (named or not is_reactor_installed()):
        remedy = f"set TWISTED_REACTOR={needed}"
    elif is_reactor_installed() and not is_asyncio_reactor_installed():
        remedy = "this process has installed another, as importing twisted.internet.reactor does"
    else:
        return
    raise InputError(f"FormHunter needs Twisted's asyncio reactor: {remedy}")
