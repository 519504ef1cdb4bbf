"""The spider that keeps the catalogue's records current, and reports what has changed."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial as bound
from typing import Any, ClassVar

from scrapy import signals
from scrapy.extensions.feedexport import FeedExporter

from formhunter.catalog.locks import RunLock
from formhunter.catalog.opening import open_catalog
from formhunter.crawl.feeds import is_table, local_path
from formhunter.crawl.queue.connection import QueueError, required_url
from formhunter.crawl.queue.store import Message, RedisQueue
from formhunter.crawl.queue.worker import Worker
from formhunter.crawl.site_list import SiteReport
from formhunter.extensions.feeds import are_prompt
from formhunter.harvest.database import INTERRUPTED
from formhunter.harvest.report import Report
from formhunter.harvest.targets import Target
from formhunter.items import ChangeItem
from formhunter.net.stopping import ensure_running
from formhunter.sources.client import SourceClient
from formhunter.sources.completeness import Completeness, partial, worst
from formhunter.spiders.arguments import SyncArguments
from formhunter.spiders.databases import FILES_A_DATABASE, DatabaseRun, DatabasesSpider
from formhunter.sync import claims
from formhunter.sync.delivery import Delivery, Feeds, recover
from formhunter.sync.run import SyncRun

BUSY = partial("busy", "another sync of it is running")


class SyncSpider(DatabasesSpider):
    """Stores the records of databases. Its feed has those that are new, changed or gone."""

    name = "sync"
    labels: ClassVar = {
        "records": "Listed",
        "new": "New",
        "changed": "Changed",
        "gone": "Gone",
        "pages": "Record pages",
    }
    arguments: SyncArguments

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        self.arguments = SyncArguments.parse(arguments)
        self.catalog = resources.enter_context(open_catalog(self.settings))
        self.choose(claims.synced_sources(self.catalog), resources, may_switch=True)
        self._worker = self._join_queue(resources) if self.arguments.queue else None
        self._lock = resources.enter_context(RunLock(self.catalog.database))
        recover(self.catalog, self._lock)  # now, as this run's feed may overwrite a dead run's
        self._delivery = Delivery(self.catalog, self._deliver, self._feeds)
        self._failed_items: set[int] = set()
        self.crawler.signals.connect(self._note_failure, signals.item_error)
        self.crawler.signals.connect(self._delivery.close, signals.feed_exporter_closed)

    async def run_sites(self) -> None:
        if self._worker is None:
            await super().run_sites()
            return
        most = self.sites_at_once(len(self.sites), FILES_A_DATABASE)
        try:
            await self._worker.run(self._sync_site, bound(ensure_running, self.crawler), most)
        except QueueError as error:
            self.abort("queue_failed", str(error))

    @contextmanager
    def open_run(self, target: Target, client: SourceClient) -> Iterator[DatabaseRun | Report]:
        asked, until = self.arguments, target.source.suspended_until
        if until and until > datetime.now(UTC):
            yield Report(
                partial("suspended", f"it blocked a search, and rests until {until:%F %R} UTC")
            )
            return
        if (held := self._claim(target)) is None:
            yield Report(BUSY)
            return
        recover(self.catalog, self._lock, held.id)
        revisit = timedelta(days=asked.revisit_days) if asked.details else None
        yield SyncRun(
            client, target, self.catalog, held, self._delivery, budget=asked.budget, revisit=revisit
        )

    def note_unusable(self, target: Target, end: Completeness) -> None:
        super().note_unusable(target, end)
        if held := self._claim(target):
            claims.finish(self.catalog, held, end, lets_go=True)

    def abort(self, reason: str, message: str) -> None:
        self._delivery.has_failed |= reason == "feed_failed"
        super().abort(reason, message)

    def _claim(self, target: Target) -> claims.Claim | None:
        return claims.claim(self.catalog, self._lock, target, inherits=not self.arguments.source)

    def _join_queue(self, resources: ExitStack) -> Worker:
        assert self.arguments.queue
        given = self.arguments.queue.get_secret_value()
        url = required_url(None if given.lower() == "true" else given, self.settings)
        queue = resources.enter_context(RedisQueue(url))
        queue.ensure_kind(for_syncs=True)
        worker = Worker(queue)
        resources.callback(worker.leave)
        self.reports = {}
        return worker

    async def _sync_site(self, message: Message) -> tuple[SiteReport, list[Message]]:
        targets = self.sites.get(message.name, [])
        self.reports |= {target.name: Report(INTERRUPTED) for target in targets}
        await self.run_site(targets)
        ensure_running(self.crawler)
        if not targets:
            return SiteReport(message.name, reason="no_source"), []
        end = worst([self.reports[target.name].end for target in targets])
        reason = end.reason if end.is_partial else "synced"
        return SiteReport(message.name, reason=reason, detail=end.detail), []

    async def _deliver(self, item: ChangeItem) -> bool:
        await self.emit(item)
        has_failed = id(item) in self._failed_items
        self._failed_items.discard(id(item))
        return not has_failed

    def _note_failure(self, item: object) -> None:
        self._failed_items.add(id(item))

    def _feeds(self) -> Feeds:
        exporter = self.crawler.get_extension(FeedExporter)
        slots = exporter.slots if exporter else []
        paths = [local_path(slot.uri) for slot in slots if not slot.uri.startswith("stdout:")]
        file = paths[0] if paths else None
        if are_prompt(self.crawler):
            return Feeds(are_prompt=True, file=file)
        # Of several feeds that are written at the end, one says nothing of the others.
        is_one_table = len(slots) == 1 and is_table(slots[0].feed_options, self.settings)
        return Feeds(are_prompt=False, file=file if is_one_table else None)
