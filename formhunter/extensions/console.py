"""What a person sees in place of the log: progress, warnings and a closing summary."""

import logging
import time
from collections import Counter
from typing import Any, Self

from itemadapter import ItemAdapter
from rich.console import Console as Terminal
from rich.live import Live
from rich.text import Text
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedSlot

from formhunter import signals
from formhunter.terminal import printable, table
from formhunter.urls import without_password

MAX_SOURCES_SHOWN = 50
_PLAIN_INTERVAL = 10.0


def open_terminal() -> Terminal:
    """On standard error, since the feed may go to standard output."""
    terminal = Terminal(stderr=True, markup=False, highlight=False, emoji=False)
    if not terminal.is_terminal:
        terminal.width = 200
    return terminal


class NoticeHandler(logging.Handler):
    """Prints warnings and notices as plain lines."""

    def filter(self, record: logging.LogRecord) -> bool:
        # Scrapy's warnings about single responses reach the user through the site's report.
        ours = record.name.startswith("formhunter")
        least = logging.WARNING if ours else logging.ERROR
        return record.levelno >= least or hasattr(record, "formhunter_notice")

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record)
        lines = text.splitlines() if record.exc_info else [text]
        open_terminal().print("\n".join(map(printable, lines)), soft_wrap=True)


class Console:
    def __init__(self, crawler: Crawler) -> None:
        self._stats = crawler.stats
        self._terminal = open_terminal()
        self._live = Live(console=self._terminal, transient=True, redirect_stdout=False)
        self._verdicts: Counter[str] = Counter()
        self._reasons: Counter[str] = Counter()
        self._sources: list[tuple[object, ...]] = []
        self._feeds: list[str] = []
        self._close_reason = "finished"
        self._last_shown = 0.0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("FORMHUNTER_CONSOLE"):
            raise NotConfigured
        console = cls(crawler)
        crawler.signals.connect(console._open, scrapy_signals.spider_opened)
        crawler.signals.connect(console._count, scrapy_signals.item_scraped)
        crawler.signals.connect(console._show_progress, signals.site_finished)
        crawler.signals.connect(console._note_feed, scrapy_signals.feed_slot_closed)
        crawler.signals.connect(console._note_close, scrapy_signals.spider_closed)
        crawler.signals.connect(console._summarise, scrapy_signals.engine_stopped)
        return console

    def _open(self) -> None:
        if self._terminal.is_terminal:
            self._live = Live(
                console=self._terminal,
                transient=True,
                redirect_stdout=False,
                get_renderable=lambda: Text(self._progress()),
            )
            self._live.start()

    def _count(self, item: Any) -> None:
        line = ItemAdapter(item)
        self._verdicts[line["verdict"]] += 1
        if line["verdict"] == "unverified":
            self._reasons[line["reason"]] += 1
        if line["verdict"] == "deep_web" and len(self._sources) < MAX_SOURCES_SHOWN:
            form = f"{line['method']} {line['action']}"
            self._sources.append(
                (line["id"], line["topic"] or "-", f"{line['confidence']:.2f}", form)
            )

    def _progress(self) -> str:
        done = self._stats.get_value("formhunter/sites/done", 0)
        total = self._stats.get_value("formhunter/sites/total", 0)
        requests = self._stats.get_value("downloader/request_count", 0)
        sources = self._verdicts["deep_web"]
        return f"Sites done: {done}/{total}   Sources found: {sources}   Requests: {requests}"

    def _show_progress(self) -> None:
        now = time.monotonic()
        if not self._terminal.is_terminal and now - self._last_shown >= _PLAIN_INTERVAL:
            self._last_shown = now
            self._terminal.print(self._progress())

    def _note_feed(self, slot: FeedSlot) -> None:
        self._feeds.append(slot.uri)

    def _note_close(self, reason: str) -> None:
        self._close_reason = reason

    def _summarise(self) -> None:
        self._live.stop()
        show = self._terminal.print
        if self._sources:
            show()
            show(
                table(("id", "topic", "confidence", "source"), sorted(self._sources, key=_by_topic))
            )
            if (more := self._verdicts["deep_web"] - len(self._sources)) > 0:
                show(f"... and {more} more in the feed")
            show()
        if self._close_reason != "finished":
            show(f"Stopped early: {self._close_reason}")
        show(self._progress())
        show(f"Forms: {_tally(self._verdicts) or 'none'}")
        if self._reasons:
            show(f"Unverified because: {_tally(self._reasons)}")
        for uri in self._feeds:
            show(f"Feed: {printable(without_password(uri))}", soft_wrap=True)


def _by_topic(source: tuple[object, ...]) -> tuple[bool, str, str]:
    return source[1] == "-", str(source[1]), str(source[3])


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{number} {name}" for name, number in counts.most_common() if number)
