import asyncio
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest_twisted import ensureDeferred
from scrapy.utils.defer import deferred_from_coro

from formhunter.page import Page, document, threads
from formhunter.page.threads import run_in_thread_if_large, skim

SMALL = Page("http://shop.test/", "<p>A few words")


@pytest.mark.parametrize(
    ("pages", "is_in_thread"),
    [
        ([SMALL], False),
        ([Page("", "<p>" * 5_000)], True),
        ([Page("", "a" * 300_000)], True),
        ([Page("", "[" + '{"a":1},' * 5_000 + "{}]")], True),
        ([Page("", "<p>" * 1_500)] * 3, True),
    ],
)
@ensureDeferred
async def test_only_large_pages_are_read_in_a_thread(pages, is_in_thread):
    interval = sys.getswitchinterval()
    thread = await deferred_from_coro(run_in_thread_if_large(pages, threading.current_thread))
    assert (thread is not threading.current_thread()) == is_in_thread
    assert sys.getswitchinterval() == interval


@pytest.mark.parametrize(("tags", "is_in_thread"), [(5_000, False), (10_000, True)])
@ensureDeferred
async def test_only_larger_pages_are_skimmed_in_a_thread(tags, is_in_thread):
    thread = await deferred_from_coro(skim(Page("", "<p>" * tags), threading.current_thread))
    assert (thread is not threading.current_thread()) == is_in_thread


@ensureDeferred
async def test_other_pages_are_parsed_while_a_large_one_is(monkeypatch):
    large, other = Page("", "<p>" * 5_000), Page("", "<b>" + "a" * 300_000)
    has_begun, may_end = threading.Event(), threading.Event()
    waits = []

    def pause(text):
        if text is large.text:
            has_begun.set()
            waits.append(may_end.wait(20))

    async def read_all():
        slow = asyncio.ensure_future(run_in_thread_if_large([large], getattr, large, "root"))
        await asyncio.to_thread(has_begun.wait, 20)
        assert Page("", "<i>Small").root.find(".//i") is not None
        assert len(await run_in_thread_if_large([other], getattr, other, "visible_text")) > 0
        may_end.set()
        await slow

    monkeypatch.setattr(document, "_check_page_size", pause)
    await deferred_from_coro(read_all())
    assert waits == [True]


@ensureDeferred
async def test_a_page_that_is_half_read_goes_before_newer_ones(monkeypatch):
    old, new, blocker = (Page("", "<p>" * 5_000) for _ in range(3))
    may_end, order = threading.Event(), []

    async def read_all():
        await run_in_thread_if_large([old], str)
        jobs = [run_in_thread_if_large([blocker], may_end.wait, 20)]
        jobs += [run_in_thread_if_large([page], order.append, page) for page in (new, old)]
        done = asyncio.gather(*jobs)
        await asyncio.sleep(0)
        may_end.set()
        await done

    with ThreadPoolExecutor(1) as one:
        monkeypatch.setattr(threads, "_THREADS", one)
        await deferred_from_coro(read_all())
    assert [page is old for page in order] == [True, False]
