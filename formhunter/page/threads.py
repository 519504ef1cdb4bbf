"""Reading large pages in threads, so that the event loop goes on serving other sites."""

import asyncio
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import count
from queue import PriorityQueue
from typing import Any, ParamSpec, TypeVar

from formhunter.page.document import Page

_LARGE = 4_000
"""The weight of pages that the slowest reader takes about a twentieth of a second for."""
_SWITCH_SECONDS = 0.0005
# Several, so that one huge page does not keep other sites' large ones waiting.
_AT_ONCE = 4
_THREADS = ThreadPoolExecutor(_AT_ONCE, thread_name_prefix="large-pages")
_LOCK = threading.Lock()
_intervals: list[float] = []
# The oldest page goes first. In plain turns, all pages would be half read, and in memory, at once.
_WAITING: PriorityQueue[tuple[int, int, Callable[[], Any], Future[Any]]] = PriorityQueue()
_ARRIVALS = count()

_P = ParamSpec("_P")
_T = TypeVar("_T")


async def run_in_thread_if_large(
    pages: Iterable[Page], work: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs
) -> _T:
    """The result of `work`, run in a thread if the `pages` that it reads are large together.

    `work` must not touch the engine.
    """
    pages = list(pages)
    if sum(page.weight for page in pages) <= _LARGE:
        return work(*args, **kwargs)
    result, serial = Future[_T](), max(page.serial for page in pages)
    _WAITING.put((serial, next(_ARRIVALS), partial(work, *args, **kwargs), result))
    _THREADS.submit(_run_next)
    return await asyncio.wrap_future(result)


async def skim(page: Page, work: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs) -> _T:
    """`run_in_thread_if_large` for a page's links, forms or wall, which are quicker to read.

    Threads cost time, and a page's tree is held while it waits for one.
    """
    if page.weight <= 2 * _LARGE:
        return work(*args, **kwargs)
    return await run_in_thread_if_large([page], work, *args, **kwargs)


def is_behind() -> bool:
    """Whether more large pages are waiting than the threads can take next."""
    return _WAITING.qsize() > _AT_ONCE


def _run_next() -> None:
    _, _, work, result = _WAITING.get()
    if result.set_running_or_notify_cancel():
        try:
            result.set_result(_yielding(work))
        except BaseException as error:
            result.set_exception(error)


def _yielding(work: Callable[[], _T]) -> _T:
    """The result of `work`, during which threads take turns more often.

    The loop waits for its turn after each system call, and a request makes dozens of them.
    """
    with _LOCK:
        _intervals.append(sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        return work()
    finally:
        with _LOCK:
            sys.setswitchinterval(_intervals.pop())
