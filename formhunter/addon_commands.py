"""Scrapy's `list` and `crawl`, for a project that has only the add-on.

An add-on cannot bring commands, so these are entry points, which every project in the environment
loads. They import little, and leave all but FormHunter's spiders to Scrapy's own code.
"""

import argparse
import asyncio
import gc
import logging

from scrapy import signals
from scrapy.addons import AddonManager
from scrapy.commands import crawl
from scrapy.commands.list import Command as ScrapyList
from scrapy.utils.conf import build_component_list
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from formhunter.command import BAD_INPUT, INTERRUPTED, PARTIAL, report_error
from formhunter.common.errors import InputError

logger = logging.getLogger(__name__)

_STATUSES = {"shutdown": INTERRUPTED, "start_error": 1}


class List(ScrapyList):
    """Lists the add-on's spiders too. Scrapy asks add-ons only when it is about to crawl."""

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings is not None
        addons = build_component_list(self.settings["ADDONS"])
        if any("formhunter.addon.Addon" in str(each) for each in addons):  # a path or a class
            AddonManager.load_pre_crawler_settings(self.settings)
        super().run(args, opts)


class Crawl(crawl.Command):
    """Gives FormHunter's spiders one line for bad input, and a status that says how they did."""

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or not self._is_ours(args[0]):
            super().run(args, opts)
            return
        gc.freeze()  # or each full collection walks every module
        process = self.crawler_process
        assert process is not None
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

    def refuse(self, error: InputError) -> None:
        assert self.settings is not None
        if self.settings["LOG_FILE"]:
            logger.error("%s", error)
        report_error(error)
        self.exitcode = BAD_INPUT

    def _is_ours(self, name: str) -> bool:
        assert self.crawler_process is not None
        try:
            spider = self.crawler_process.spider_loader.load(name)
        except KeyError:
            return False
        return any(base.__module__ == "formhunter.spiders.base" for base in spider.__mro__)

    def _note_close(self, reason: str) -> None:
        self.exitcode = _STATUSES.get(reason, self.exitcode)

    def _fail(self, failure: Failure) -> None:
        if isinstance(failure.value, InputError):
            self.refuse(failure.value)
        else:
            logger.error("The crawl failed", exc_info=failure.value)
            self.exitcode = 1
