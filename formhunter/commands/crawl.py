"""Scrapy's `crawl`, with progress for people and one line for bad input."""

import argparse
import asyncio
import logging
from difflib import get_close_matches

from scrapy import signals
from scrapy.commands import crawl
from scrapy.exceptions import UsageError
from scrapy.settings import SETTINGS_PRIORITIES
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from formhunter.command import BAD_INPUT, INTERRUPTED, PARTIAL, check_logging, report_error
from formhunter.common.errors import InputError

logger = logging.getLogger(__name__)

_LOG_SETTINGS = ("LOG_LEVEL", "LOG_ENABLED")


class Command(crawl.Command):
    """Runs a spider, and exits with a status that says how it went."""

    def long_desc(self) -> str:
        return (
            "Run a spider. Example: formhunter crawl book_forms -a topic=Book "
            "-a seeds=sites.txt -O forms.jsonl"
        )

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            super().process_options(args, opts)
        except UsageError as error:
            if "format 'parquet'" not in str(error).lower():
                raise
            advice = "run `crawl sync`, and then `formhunter records -O FILE.parquet`"
            raise UsageError(f"a feed cannot be Parquet: {advice}", print_help=False) from None
        settings = self.settings
        assert settings is not None
        check_logging(settings)
        wants_log = settings["LOG_FILE"] or any(
            settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"] for name in _LOG_SETTINGS
        )
        if not wants_log:
            from formhunter.extensions.console import use_console

            use_console(settings)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1:
            raise UsageError
        process = self.crawler_process
        assert process is not None
        if args[0] not in (names := sorted(process.spider_loader.list())):
            choices = " or ".join(get_close_matches(args[0], names, 1) or names)
            self._refuse(InputError(f"unknown spider {args[0]}; try {choices}"))
            return
        crawler = self._create_crawler(args[0])
        crawler.signals.connect(self._note_close, signals.spider_closed)
        running = process.crawl(crawler, **opts.spargs)
        done = Deferred.fromFuture(running) if isinstance(running, asyncio.Future) else running
        assert isinstance(done, Deferred)
        done.addErrback(self._fail)
        process.start()
        if getattr(crawler.spider, "failure", None):
            self.exitcode = 1
        elif getattr(crawler.spider, "is_partial", False) and not self.exitcode:
            self.exitcode = PARTIAL

    def _note_close(self, reason: str) -> None:
        if reason == "shutdown":
            self.exitcode = INTERRUPTED

    def _fail(self, failure: Failure) -> None:
        if isinstance(failure.value, InputError):
            self._refuse(failure.value)
        else:
            logger.error("The crawl failed", exc_info=failure.value)
            self.exitcode = 1

    def _refuse(self, error: InputError) -> None:
        assert self.settings is not None
        if self.settings["LOG_FILE"]:
            logger.error("%s", error)
        report_error(error)
        self.exitcode = BAD_INPUT
