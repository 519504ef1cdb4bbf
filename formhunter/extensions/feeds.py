"""Scrapy's feed exports, made to survive a crash and to fail the crawl when they fail."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions import feedexport
from scrapy.extensions.feedexport import FeedSlot, FileFeedStorage
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.misc import load_object

from formhunter.common.errors import InputError
from formhunter.common.urls import without_password
from formhunter.crawl.csv_feeds import TableError, add_rows
from formhunter.crawl.feeds import UriParameters, check_file, is_table, local_path
from formhunter.crawl.jobs.feeds import JobFeed, LineFile, item_settled
from formhunter.net.internals import SlotClosingFeedExporter
from formhunter.spiders.base import GuardedSpider

_LINE_FORMATS = ("jsonlines", "jsonl", "jl")


class FeedExporter(SlotClosingFeedExporter):
    """Exports an item once it is settled, which in a job is after the journal has it.

    It raises InputError for a feed that cannot be used, where Scrapy's would crawl without feeds.
    """

    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, GuardedSpider)
        self._spider = crawler.spider
        feedexport.logger.addFilter(_tidy)
        with self._spider.checking_feeds():
            if has_feeds := crawler.settings["FEEDS"] or crawler.settings["FEED_URI"]:
                with _refusing("a feed"):
                    super().__init__(crawler)
                    for options in self.feeds.values():
                        options["uri_params"] = partial(self._uri_parameters, options["uri_params"])
                    super().open_spider(self._spider)  # it names the files, and opens none
                for slot in self.slots:
                    with _refusing(f"the feed {slot.uri}"):
                        self._check(slot)
        if not has_feeds:
            raise NotConfigured

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        exporter = cls(crawler)
        crawler.signals.connect(exporter._export, item_settled)
        crawler.signals.connect(exporter.close_spider, signals.spider_closed)
        return exporter

    async def close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        store = slot.storage.store

        async def store_or_stop(file: IO[bytes]) -> None:
            try:
                await ensure_awaitable(store(file))
            except Exception as error:  # Scrapy would only log and count it
                self._stop(slot, error)
                raise

        slot.storage.store = store_or_stop  # type: ignore[assignment, method-assign]
        try:
            await super().close_slot(slot, spider)
        except Exception as error:
            self._stop(slot, error)

    def _uri_parameters(
        self, users_function: Any, scrapys: dict[str, Any], spider: GuardedSpider
    ) -> dict[str, Any]:
        """The spider's arguments, in place of the objects that it has made of them."""
        plain = {n: v for n, v in scrapys.items() if isinstance(v, str | int) and n[0] != "_"}
        parsed = spider.arguments.model_dump()
        # A whole number stays one, for `%(depth)02d`.
        given = {n: v for n, v in spider.given.items() if type(parsed.get(n)) is not int}
        ours = UriParameters(plain | parsed | given)
        return (users_function and load_object(users_function)(ours, spider)) or ours

    def _check(self, slot: FeedSlot) -> None:
        """Try now what Scrapy first tries at an item, or at the close."""
        options, spider, storage = slot.feed_options, self._spider, slot.storage
        "".encode(options["encoding"] or "ascii")
        for plugin in options.get("postprocessing", ()):
            load_object(plugin)
        exporter: Any = self.exporters[slot.format]
        if exporter.__module__.startswith(("scrapy.", "formhunter.")):  # others may act when made
            exporter(BytesIO(), **options["item_export_kwargs"]).finish_exporting()
        if isinstance(storage, FileFeedStorage):
            check_file(Path(storage.path), options, self.settings, spider.name, spider.job)
        if isinstance(storage, feedexport.BlockingFeedStorage):
            TemporaryFile(dir=self.settings["FEED_TEMPDIR"]).close()
        if isinstance(storage, feedexport.GCSFeedStorage):
            import_module("google.cloud.storage")

    def _export(self, item: Any) -> None:
        for slot in list(self.slots):
            # One at a time, to know which feed failed and to spare the others.
            others = [each for each in self.slots if each is not slot]
            self.slots = [slot]
            try:
                self.item_scraped(item, self._spider)
                if slot.file and has_lines(slot.feed_options):
                    slot.file.flush()
            except Exception as error:
                self._stop(slot, error)
            self.slots = others + self.slots

    def _stop(self, slot: FeedSlot, error: Exception) -> None:
        self._spider.abort("feed_failed", _message(f"the feed {slot.uri}", error))


class LocalFeedStorage(FileFeedStorage):
    """A feed file that takes whole lines only, stays one table, and is continued by a job."""

    def __init__(self, uri: str, spider: GuardedSpider, feed_options: dict[str, Any]) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._spider = spider
        self._options = feed_options
        self._drafted: JobFeed | None = None
        self._is_table = is_table(feed_options, spider.settings)
        self._adds_rows = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, uri: str, *, feed_options: dict[str, Any]) -> Self:
        assert isinstance(crawler.spider, GuardedSpider)
        return cls(uri, crawler.spider, feed_options)

    def open(self, spider: Spider) -> IO[bytes]:
        path, job = Path(self.path), self._spider.job
        path.parent.mkdir(parents=True, exist_ok=True)
        is_device = path.exists() and not path.is_file()
        if job and not is_device:
            feed = JobFeed(job, path, overwrite=self.write_mode == "wb")
            if has_lines(self._options):
                return feed.open_lines(self._options["fields"])
            self._drafted = feed
            return feed.open_document()
        if self._is_table and self.write_mode == "ab" and not is_device:
            self._adds_rows = True
            return NamedTemporaryFile(suffix=".csv", delete=False)
        if not has_lines(self._options):
            return super().open(spider)
        with super().open(spider):
            return LineFile(path)

    def store(self, file: IO[bytes]) -> None:
        file.close()
        if self._drafted and self._is_table:
            self._drafted.publish_rows(self._options)
        elif self._drafted:
            self._drafted.publish_document()
        elif self._adds_rows:
            self._add_rows(Path(file.name))

    def _add_rows(self, document: Path) -> None:
        try:
            add_rows(Path(self.path), self._options, document)
        except (OSError, TableError) as error:
            cause = getattr(error, "strerror", None) or getattr(error, "cause", error)
            raise OSError(
                f"{cause}. It is unchanged, and the new rows are in {document}"
            ) from error
        document.unlink()


@contextmanager
def _refusing(feed: str) -> Iterator[None]:
    """Turn what Scrapy raises or logs about an unusable feed into an InputError."""

    def refuse(record: logging.LogRecord) -> bool:
        if record.levelno >= logging.ERROR:
            raise ValueError(record.getMessage())
        return True

    feedexport.logger.addFilter(refuse)
    try:
        yield
    except Exception as error:
        raise InputError(_message(feed, error)) from error
    finally:
        feedexport.logger.removeFilter(refuse)


def _message(feed: str, error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return without_password(f"cannot write {feed}: {cause}")


def _tidy(record: logging.LogRecord) -> bool:
    """Keep passwords, and the traceback of a failure that `_stop` reports, out of Scrapy's log."""
    if not isinstance(getattr(record, "spider", None), GuardedSpider):
        return True
    record.msg, record.args = without_password(record.getMessage()), None
    return not record.exc_info


def are_prompt(crawler: Crawler) -> bool:
    """Whether a settled item is safe at once, as all feeds are JSON lines in files or on stdout."""
    exporter = crawler.get_extension(FeedExporter)
    return all(
        has_lines(slot.feed_options) and (slot.uri.startswith("stdout:") or local_path(slot.uri))
        for slot in (exporter.slots if exporter else ())
    )


def has_lines(options: dict[str, Any]) -> bool:
    """Whether the file is JSON lines, each ending in the byte for a line feed."""
    if options["format"] not in _LINE_FORMATS or "postprocessing" in options:
        return False
    with suppress(LookupError):
        return "\n".encode(options["encoding"] or "ascii") == b"\n"
    return False
