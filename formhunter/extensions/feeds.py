"""Scrapy's feed exports, made to survive a crash and to stop the crawl when they fail."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedSlot, FileFeedStorage

from formhunter.common.urls import without_password
from formhunter.crawl.csv_feeds import TableError, add_rows
from formhunter.crawl.feeds import is_table, local_path
from formhunter.crawl.jobs.feeds import JobFeed, LineFile, item_settled
from formhunter.net.internals import SlotClosingFeedExporter
from formhunter.spiders.base import GuardedSpider

_LINE_FORMATS = ("jsonlines", "jsonl", "jl")


class FeedExporter(SlotClosingFeedExporter):
    """Exports an item once it is settled, which in a job is after the journal has it."""

    def __init__(self, crawler: Crawler) -> None:
        assert isinstance(crawler.spider, GuardedSpider)
        self._spider = crawler.spider
        super().__init__(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        exporter = super().from_crawler(crawler)
        crawler.signals.disconnect(exporter.item_scraped, signals.item_scraped)
        crawler.signals.connect(exporter._export, item_settled)
        return exporter

    def _export(self, item: Any) -> None:
        for slot in list(self.slots):
            # One at a time, to know which feed failed and to spare the others.
            others = [each for each in self.slots if each is not slot]
            self.slots = [slot]
            with _stopping_on_failure(self._spider, slot.uri):
                self.item_scraped(item, self._spider)
                if slot.file and has_lines(slot.feed_options):
                    slot.file.flush()
            self.slots = others + self.slots

    async def close_slot(self, slot: FeedSlot, spider: Spider) -> None:
        failures = f"feedexport/failed_count/{type(slot.storage).__name__}"
        with _stopping_on_failure(self._spider, slot.uri):
            await super().close_slot(slot, spider)
            if self.crawler.stats.get_value(failures):
                raise OSError("storing it failed")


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
        with _stopping_on_failure(self._spider, self.path):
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
def _stopping_on_failure(spider: GuardedSpider, uri: str) -> Iterator[None]:
    try:
        yield
    except TableError as error:
        spider.abort("feed_failed", str(error))
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        spider.abort("feed_failed", f"cannot write the feed {without_password(uri)}: {cause}")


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
