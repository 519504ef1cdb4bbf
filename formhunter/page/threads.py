"""Reading large pages in threads, so that the event loop goes on serving other sites."""

import asyncio
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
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
_unfinished: set[asyncio.Future[Any]] = set()

_P = ParamSpec("_P")
_T = TypeVar("_T")


async def run_in_thread_if_large(
    pages: Iterable[Page], work: Callable[_P, _T], /, *args: _P.args, **kwargs: _P.kwargs
) -> _T:
    """The result of `work`, run in a thread if the `pages` that it reads are large together.

    `work` must not touch the engine.
    """
    if sum(page.weight for page in pages) <= _LARGE:
        return work(*args, **kwargs)
    loop = asyncio.get_running_loop()
    reading = loop.run_in_executor(_THREADS, _yielding, partial(work, *args, **kwargs))
    _unfinished.add(reading)
    reading.add_done_callback(_unfinished.discard)
    return await reading


def is_behind() -> bool:
    """Whether some large page is waiting for a thread."""
    return len(_unfinished) > _AT_ONCE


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
