"""Scrapy's engine for code that is no spider: a command, or a program with its own thread."""

import asyncio
import gc
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import Any, ClassVar, TypeVar

from scrapy.crawler import AsyncCrawlerProcess, AsyncCrawlerRunner, Crawler
from scrapy.extensions.logcount import LogCount
from scrapy.settings import Settings
from twisted.internet import asyncioreactor

from formhunter.spiders.base import GuardedSpider

T = TypeVar("T")


class CommandSpider(GuardedSpider):
    """Runs one coroutine and writes no feed. Its class has no name, so `list` leaves it out."""

    custom_settings: ClassVar[dict[Any, Any]] = {"FEEDS": {}}  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__("errand")

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        self._errand: Callable[[Crawler], Awaitable[None]] = arguments["errand"]

    async def work(self) -> None:
        await self._errand(self.crawler)


def run_with_engine(settings: Settings, errand: Callable[[Crawler], Awaitable[T]]) -> T:
    """Start an engine, run `errand` on it and stop. Twisted allows this once a process."""
    outcome: list[T] = []
    errors: list[Exception] = []

    async def run(crawler: Crawler) -> None:
        gc.freeze()  # or each full collection walks every module, and stalls a search
        try:
            outcome.append(await errand(crawler))
        except Exception as error:
            errors.append(error)

    settings.set("LOG_LEVEL", "ERROR", priority="spider")
    process = AsyncCrawlerProcess(settings)
    process.crawl(CommandSpider, errand=run)
    process.start()
    if not outcome:
        raise errors[0] if errors else KeyboardInterrupt
    return outcome[0]


_THREAD = "formhunter-engine"
_starting = threading.Lock()


@contextmanager
def background_engine(
    settings: Settings, service: Callable[[Crawler], AbstractContextManager[T]]
) -> Iterator[tuple[asyncio.AbstractEventLoop, T]]:
    """Keep `service` open on an engine. Its coroutines must run on the loop that comes with it."""
    with _starting:
        loop = _reactor_loop()
    # It would put a handler on the root logger.
    settings.set_in_component_priority_dict("EXTENSIONS", LogCount, None)
    opened: Future[T] = Future()
    closing = asyncio.Event()

    async def errand(crawler: Crawler) -> None:
        with service(crawler) as value:
            opened.set_result(value)
            await closing.wait()

    async def run() -> None:
        try:
            await AsyncCrawlerRunner(settings).crawl(CommandSpider, errand=errand)
            if not opened.done():
                raise RuntimeError("the engine stopped as it started")
        except Exception as error:
            if opened.done():
                raise
            opened.set_exception(error)

    running = asyncio.run_coroutine_threadsafe(run(), loop)
    try:
        yield loop, opened.result()
    finally:
        loop.call_soon_threadsafe(closing.set)
        # The collector may close a forgotten engine at exit, or in the thread that must stop it.
        if not sys.is_finalizing() and threading.current_thread().name != _THREAD:
            running.result()


@cache
def _reactor_loop() -> asyncio.AbstractEventLoop:
    """Twisted's reactor cannot start twice, so it stays until the process ends."""
    if "twisted.internet.reactor" in sys.modules:
        raise RuntimeError("this process already has a Twisted reactor: use a Federation on it")
    loop = asyncio.SelectorEventLoop()
    asyncioreactor.install(loop)  # type: ignore[no-untyped-call]
    reactor: Any = sys.modules["twisted.internet.reactor"]

    def run() -> None:
        asyncio.set_event_loop(loop)
        reactor.run(installSignalHandlers=False)

    threading.Thread(target=run, name=_THREAD, daemon=True).start()
    return loop
