"""What a person sees in place of the log: progress, warnings and a closing summary."""

import logging
import time
from collections.abc import Iterable
from typing import Protocol, Self, runtime_checkable

from rich.console import Console as Terminal
from rich.console import RenderableType
from rich.live import Live
from rich.text import Text
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedSlot
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import create_looping_call

from formhunter import signals
from formhunter.common.terminal import printable
from formhunter.common.urls import without_password
from formhunter.extensions.reporters import FormsReporter

_PLAIN_INTERVAL = 10.0
_LIVE_INTERVAL = 0.25


@runtime_checkable
class Reporter(Protocol):
    """What a spider implements to be shown, unless its items are forms."""

    def progress(self) -> str: ...

    def findings(self) -> Iterable[RenderableType]:
        """Shown at the close, above the last progress line."""

    def summary(self) -> Iterable[str]:
        """Shown below it."""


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


def use_console(settings: BaseSettings) -> None:
    """Show the console in place of Scrapy's log."""
    settings.setdict({"FORMHUNTER_CONSOLE": True, "LOG_ENABLED": False}, "cmdline")
    logging.root.addHandler(NoticeHandler(logging.INFO))


class Console:
    """Shows a reporter's progress during the crawl, and its summary at the close."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self._terminal = open_terminal()
        self._live = Live(console=self._terminal, transient=True, redirect_stdout=False)
        self._refreshing = create_looping_call(lambda: self._live.refresh())
        self._feeds: list[str] = []
        self._close_reason = "finished"
        self._last_shown = 0.0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("FORMHUNTER_CONSOLE"):
            raise NotConfigured
        if isinstance(crawler.spider, Reporter):
            console, advance = cls(crawler.spider), scrapy_signals.response_downloaded
        else:
            console, advance = cls(FormsReporter(crawler)), signals.site_finished
        crawler.signals.connect(console._open, scrapy_signals.spider_opened)
        crawler.signals.connect(console._show_progress, advance)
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
                auto_refresh=False,  # its thread would read what the crawl is changing
                get_renderable=lambda: Text(self._reporter.progress()),
            )
            self._live.start()
            self._refreshing.start(_LIVE_INTERVAL)

    def _show_progress(self) -> None:
        now = time.monotonic()
        if not self._terminal.is_terminal and now - self._last_shown >= _PLAIN_INTERVAL:
            self._last_shown = now
            self._terminal.print(self._reporter.progress())

    def _note_feed(self, slot: FeedSlot) -> None:
        self._feeds.append(slot.uri)

    def _note_close(self, reason: str) -> None:
        self._close_reason = reason

    def _summarise(self) -> None:
        if self._refreshing.running:
            self._refreshing.stop()
        self._live.stop()
        show = self._terminal.print
        if findings := list(self._reporter.findings()):
            for each in ("", *findings, ""):
                show(each)
        if self._close_reason != "finished":
            show(f"Stopped early: {self._close_reason}")
        show(self._reporter.progress())
        for line in self._reporter.summary():
            show(printable(line))
        for uri in self._feeds:
            show(f"Feed: {printable(without_password(uri))}", soft_wrap=True)
