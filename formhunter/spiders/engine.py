"""Scrapy's engine for code that is no spider: a command, or a client of the Python API."""

import asyncio
import gc
import logging
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, ExitStack
from functools import cache
from typing import Any, ClassVar, Generic, TypeVar

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.extensions.logcount import LogCount
from scrapy.settings import SETTINGS_PRIORITIES, Settings
from scrapy.utils.reactor import is_asyncio_reactor_installed, is_reactor_installed
from twisted.internet import asyncioreactor
from twisted.python import threadable

from formhunter.command import report_error
from formhunter.net.failures import FetchError, LocalFaultError
from formhunter.net.internals import GuestCrawler
from formhunter.spiders.base import GuardedSpider

T = TypeVar("T")
R = TypeVar("R")

ENGINE_THREAD = "formhunter-engine"
_starting = threading.Lock()


class CommandSpider(GuardedSpider):
    """Runs one coroutine and writes no feed. Its class has no name, so `list` leaves it out."""

    custom_settings: ClassVar[dict[Any, Any]] = {"FEEDS": {}}  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__("formhunter")

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        self._task: Callable[[Crawler], Awaitable[None]] = arguments["task"]

    async def work(self) -> None:
        await self._task(self.crawler)


class _Warnings(logging.Handler):
    """Shows FormHunter's warnings, which a command's log of errors leaves out."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.WARNING:
            report_error(record.getMessage())


def run_with_engine(settings: Settings, task: Callable[[Crawler], Awaitable[T]]) -> T:
    """Start an engine, run `task` on it and stop. Twisted allows this once a process."""
    outcome: list[T] = []
    errors: list[Exception] = []

    async def run(crawler: Crawler) -> None:
        gc.freeze()  # or each full collection walks every module, and stalls a search
        try:
            outcome.append(await task(crawler))
        except Exception as error:
            errors.append(error)

    settings.set("LOG_LEVEL", "ERROR", priority="spider")
    if settings.getpriority("LOG_LEVEL") == SETTINGS_PRIORITIES["spider"]:
        logging.getLogger("formhunter").addHandler(_Warnings())
    process = AsyncCrawlerProcess(settings)
    crawl = process.crawl(CommandSpider, task=run)
    process.start()
    if crawl.done() and not crawl.cancelled():
        crawl.result()  # raises what kept the engine from starting, such as a bad setting
    if not outcome:
        raise errors[0] if errors else KeyboardInterrupt
    return outcome[0]


def guest_crawler(spider: type[GuardedSpider], settings: Settings) -> Crawler:
    """A crawler that leaves the log to whoever runs the reactor."""
    settings = settings.copy()
    settings.frozen = False
    # LogCount would put a handler on the root logger.
    settings.set_in_component_priority_dict("EXTENSIONS", LogCount, None)
    settings.setdict({"STATS_DUMP": False, "LOGSTATS_INTERVAL": 0}, "project")
    return GuestCrawler(spider, settings)


def engine_loop(*, may_share: bool) -> asyncio.AbstractEventLoop:
    """The event loop of Twisted's reactor, of which a process can have only one.

    If there is none yet, it starts in a thread of its own. With `may_share`, the caller may be
    running on the loop of somebody else's reactor, as a spider does.
    """
    with _starting:
        if _own_loop.cache_info().currsize or not is_reactor_installed():
            return _own_loop()
    if not may_share:
        raise RuntimeError(
            "Client cannot run in a process that has a Twisted reactor, such as a Scrapy crawl: "
            "use formhunter.api.AsyncClient there"
        )
    reactor: Any = sys.modules["twisted.internet.reactor"]
    is_in_its_thread = threadable.isInIOThread()  # type: ignore[no-untyped-call]
    if not (is_asyncio_reactor_installed() and reactor.running and is_in_its_thread):
        raise RuntimeError(
            "this process has a Twisted reactor, so AsyncClient must run on that reactor's event "
            "loop, and it must be the asyncio reactor (Scrapy's default TWISTED_REACTOR)"
        )
    return asyncio.get_running_loop()


class Engine(Generic[T]):
    """A crawler of its own, with FormHunter's guards, that keeps a service open until it stops.

    Its methods may be called from any thread or event loop. The service is used only on `loop`.
    """

    def __init__(
        self,
        loop: asyncio.AbstractEventLoop,
        settings: Settings,
        open_service: Callable[[Crawler], AbstractContextManager[T]],
        spider: type[CommandSpider] = CommandSpider,
        **arguments: str,
    ) -> None:
        self._loop = loop
        self._spider, self._arguments = spider, arguments
        self._service: T | None = None
        self._has_started, self._stopping = asyncio.Event(), asyncio.Event()
        self._failure: Exception | None = None
        self._calls: set[asyncio.Future[Any]] = set()
        self._running = asyncio.run_coroutine_threadsafe(self._run(settings, open_service), loop)

    async def call(self, work: Callable[[T], Awaitable[R]]) -> R:
        """What `work` returns, given the service. Cancelling the call cancels the work."""
        future = asyncio.run_coroutine_threadsafe(self._call(work), self._loop)
        return await asyncio.wrap_future(future)

    def begin_stop(self) -> None:
        """Ask the engine to stop, without waiting for it."""
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._stopping.set)

    async def stop(self) -> None:
        self.begin_stop()
        await asyncio.shield(asyncio.wrap_future(self._running))

    async def _call(self, work: Callable[[T], Awaitable[R]]) -> R:
        await self._has_started.wait()
        if self._service is None or self._stopping.is_set():
            raise self._failure or RuntimeError("the client is closed")
        task = asyncio.ensure_future(work(self._service))
        self._calls.add(task)
        try:
            return await task
        except LocalFaultError as fault:
            raise FetchError(fault.reason, fault.detail) from fault
        except asyncio.CancelledError:
            own = asyncio.current_task()
            if self._stopping.is_set() and not (own and own.cancelling()):  # not the caller's wish
                raise RuntimeError("the client is closed") from None
            raise
        finally:
            self._calls.discard(task)

    async def _run(
        self, settings: Settings, open_service: Callable[[Crawler], AbstractContextManager[T]]
    ) -> None:
        async def serve(crawler: Crawler) -> None:
            with open_service(crawler) as self._service:
                self._has_started.set()
                await self._stopping.wait()
                for task in self._calls:
                    task.cancel()
                await asyncio.gather(*self._calls, return_exceptions=True)

        try:
            await guest_crawler(self._spider, settings).crawl_async(task=serve, **self._arguments)
        except Exception as error:
            if self._has_started.is_set():
                raise
            self._failure = error
        finally:
            self._service = None
            self._has_started.set()


@cache
def _own_loop() -> asyncio.AbstractEventLoop:
    """Start a reactor in a thread. It cannot start twice, so it stays until the process ends."""
    loop = asyncio.SelectorEventLoop()
    asyncioreactor.install(loop)  # type: ignore[no-untyped-call]
    reactor: Any = sys.modules["twisted.internet.reactor"]

    def run() -> None:
        asyncio.set_event_loop(loop)
        reactor.run(installSignalHandlers=False)

    threading.Thread(target=run, name=ENGINE_THREAD, daemon=True).start()
    return loop
