"""Rechecking sources, for the clients and the web page."""

import asyncio
from contextlib import ExitStack, nullcontext
from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from formhunter.common.errors import InputError
from formhunter.items import RecheckItem
from formhunter.spiders.engine import CommandSpider, Engine
from formhunter.spiders.recheck import RecheckSpider


async def recheck_sources(
    settings: Settings, *, topic: str | None = None, source: str | None = None
) -> list[RecheckItem]:
    """Recheck one source, a topic's or all, as `crawl recheck` does. Returns its feed's lines.

    Raises InputError if there is no such source, or if some could not be rechecked.
    """

    async def recheck(crawler: Crawler) -> list[RecheckItem]:
        assert isinstance(crawler.spider, _GuestSpider)
        return await crawler.spider.recheck()

    chosen = {key: each for key, each in (("topic", topic), ("source", source)) if each is not None}
    engine = Engine(asyncio.get_running_loop(), settings, nullcontext, _GuestSpider, **chosen)
    try:
        return await engine.call(recheck)
    finally:
        await engine.stop()


class _GuestSpider(CommandSpider, RecheckSpider):
    """`recheck` on an `Engine`. It keeps its lines and faults, in place of a feed and a log."""

    name = ""  # or it would be listed

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        CommandSpider.prepare(self, {"task": arguments.pop("task")}, resources)
        RecheckSpider.prepare(self, arguments, resources)
        self._items: list[RecheckItem] = []
        self._faults: list[str] = []

    async def recheck(self) -> list[RecheckItem]:
        await RecheckSpider.work(self)
        if self._faults:
            raise InputError(f"the recheck was not finished: {'; '.join(self._faults)}")
        return self._items

    async def _report_source(self, item: RecheckItem) -> None:
        self._items.append(item)

    def abort(self, reason: str, message: str) -> None:
        self._faults.append(message)
        self._waiting.clear()

    def _skip(self, site: str, cause: str) -> None:
        self._faults.append(f"{site}: {cause}")
