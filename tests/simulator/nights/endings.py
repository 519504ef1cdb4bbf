"""Stopping or killing a sync at a chosen moment, within this process."""

import asyncio
import sqlite3
from contextlib import closing, contextmanager
from itertools import count

import sqlalchemy as sa
from scrapy import signals


@contextmanager
def ending(crawler, how, moment, catalog, feed):
    """Yields a list that is true once the moment has come.

    A moment comes before each commit and each line of the feed, and after each response. A killed
    run is stopped too, and then its files are put back as they were on disk at that moment. So
    nothing counts that it did later, in a `finally` or otherwise.
    """
    loop, moments, has_come, left = asyncio.get_running_loop(), count(1), [], {}

    def tick(*_):
        if next(moments) != moment:
            return
        has_come.append(how)
        if how == "kill":
            with closing(sqlite3.connect(catalog)) as committed:
                left[catalog] = committed.serialize()
            left[feed] = feed.read_bytes() if feed.exists() else b""
        loop.call_soon_threadsafe(stop)

    def stop():
        if crawler.engine.spider:
            has_come.append(loop.create_task(crawler.engine.close_spider_async(reason="shutdown")))

    def watch_commits(spider):
        sa.event.listen(spider.catalog.database._engine, "commit", tick)

    crawler.signals.connect(watch_commits, signals.spider_opened)
    crawler.signals.connect(tick, signals.item_scraped)
    crawler.signals.connect(tick, signals.response_downloaded)
    yield has_come
    for path, content in left.items():
        path.write_bytes(content)
