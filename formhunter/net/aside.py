"""Long computations on one site's pages, kept from holding up the other sites."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from formhunter.page import Page

_LARGE = 250_000  # characters
_MANY_TAGS = 5_000
_WORKER = ThreadPoolExecutor(1, thread_name_prefix="large-pages")

Result = TypeVar("Result")


async def aside_if_large(pages: Iterable[Page], work: Callable[[], Result]) -> Result:
    """`work` reads `pages`, and must not touch the engine."""
    if any(len(page.text) > _LARGE or page.text.count("<") > _MANY_TAGS for page in pages):
        return await asyncio.get_running_loop().run_in_executor(_WORKER, work)
    return work()
