"""No change is lost or reported twice, however a run ends."""

import csv
import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred
from scrapy import signals
from scrapy.settings import Settings
from twisted.internet.defer import Deferred, DeferredList

from formhunter.catalog.locks import RunLock
from formhunter.catalog.opening import open_catalog
from formhunter.crawl.queue.store import QueueRules, RedisQueue
from formhunter.harvest.targets import targets_of
from formhunter.sync import claims
from tests.catalog.conftest import location  # noqa: F401
from tests.running import ROOT, formhunter, read_feed
from tests.sync.shop import Nights, Shop, all_new, books


class Dies:
    """A pipeline that ends its process at the eighth item, as a kill would."""

    left = 8

    def process_item(self, item):
        if (left := self.left - 1) == 0:
            os._exit(9)
        self.left = left
        return item


class DiesLast:
    """A pipeline that ends its process as soon as the feed is stored."""

    @classmethod
    def from_crawler(cls, crawler):
        crawler.signals.connect(cls.die, signals.feed_slot_closed)
        return cls()

    @staticmethod
    def die():
        os._exit(9)


class Tags:
    """A pipeline that adds a key, and fails on one book while it is `broken`."""

    broken = None

    def process_item(self, item):
        if item["title"] == self.broken:
            raise ValueError("it cannot take this one")
        item["shelf"] = item["title"][0]
        return item


@ensureDeferred
async def test_small_budgets_get_everything_in_the_end(serve):
    shop = Shop(books(63))
    nights, changes = await Nights.of(serve(shop)), []
    for _ in range(30):
        changes += await nights.sync(max_requests=8)
        assert len(nights.requests) <= 8
        assert all("isbn" in line["fields"] for line in nights.lines)
        if len(changes) >= 63:
            break
    assert sorted(changes) == all_new(shop.books)
    assert (await nights.sync(), nights.stats["complete"]) == ([], True)


@ensureDeferred
async def test_a_list_that_takes_several_runs_is_not_called_complete(serve):
    shop = Shop(books(63))
    nights, changes = await Nights.of(serve(shop)), []
    for _ in range(8):
        changes += await nights.sync(max_requests=6, details=False)
        if nights.end != (False, "max_requests"):
            break
    assert (sorted(changes), nights.end) == (all_new(shop.books), (False, "resumed"))


@pytest.mark.parametrize(
    ("feed", "killer", "delivered"),
    [("first.jsonl", "Dies", 7), ("first.csv", "Dies", 0), ("first.csv", "DiesLast", 23)],
)
@ensureDeferred
async def test_a_killed_run_goes_on(serve, feed, killer, delivered):
    shop = Shop(books(23))
    nights = await Nights.of(serve(shop))
    command = [sys.executable, "-m", "formhunter", "crawl", "sync", "-a", "topic=Book", "-O", feed]
    command += ["-a", "details=false", "-s", f'ITEM_PIPELINES={{"{__name__}.{killer}": 1}}']
    killed = subprocess.run(command, env={"PYTHONPATH": str(ROOT)}, capture_output=True)
    assert killed.returncode == 9, killed.stderr
    is_table = feed.endswith(".csv")
    lines = csv.DictReader(Path(feed).read_text().splitlines()) if is_table else read_feed(feed)
    before = [(line["change"], line["title"]) for line in lines]
    assert len(before) == delivered
    assert sorted(before + await nights.sync(details=False)) == all_new(shop.books)
    assert not list(Path("output").glob("*-sync-*"))


@ensureDeferred
async def test_changes_wait_until_a_csv_feed_is_written(serve):
    shop = Shop(books(13))
    nights = await Nights.of(serve(shop))
    await nights.run("sync", {"FEEDS": {"/dev/full": {"format": "csv"}}}, details=False)
    assert nights.end == (False, "feed_failed")
    await nights.run("sync", {"FEEDS": {"changes.csv": {"format": "csv"}}}, details=False)
    assert len(Path("changes.csv").read_text().splitlines()) == 1 + 13
    assert await nights.sync(details=False) == []


@ensureDeferred
async def test_a_stopped_run_goes_on(serve):
    shop = Shop(books(23))
    nights = await Nights.of(serve(shop))
    before = await nights.sync(details=False, settings={"CLOSESPIDER_ITEMCOUNT": 5})
    assert (5 <= len(before) < 23, nights.end) == (True, (False, "interrupted"))
    assert sorted(before + await nights.sync(details=False)) == all_new(shop.books)


def test_a_change_that_a_pipeline_fails_on_comes_again(serve):
    shop = Shop(books(13))
    assert formhunter("crawl", "forms", "-a", f"seeds={serve(shop).url}").returncode == 0
    Path("broken.py").write_text(f"from {__name__} import Tags\nTags.broken = 'Life of the Avon'\n")
    for module, status in (("broken", 3), (__name__, 0)):
        pipeline = f'ITEM_PIPELINES={{"{module}.Tags": 1}}'
        sync = "crawl", "sync", "-a", "topic=Book", "-o", "changes.jsonl", "-s", pipeline
        assert formhunter(*sync, env={"PYTHONPATH": str(ROOT)}).returncode == status
    lines = read_feed("changes.jsonl")
    assert sorted((line["change"], line["title"]) for line in lines) == all_new(shop.books)
    assert all(line["shelf"] == line["title"][0] for line in lines)


@ensureDeferred
async def test_one_run_has_a_sync_at_a_time(serve, location):  # noqa: F811
    shop = Shop(books(13))
    nights = await Nights.of(serve(shop), FORMHUNTER_CATALOG=location)
    settings = Settings({"FORMHUNTER_CATALOG": location})
    with open_catalog(settings) as catalog, RunLock(catalog.database) as lock:
        (target,) = targets_of(catalog, None, "Book", None, {})
        assert claims.claim(catalog, lock, target, inherits=True)
        assert (await nights.sync(), nights.end, nights.paths) == ([], (False, "busy"), [])
    assert await nights.sync(details=False) == all_new(shop.books)


@ensureDeferred
async def test_workers_share_the_sites_of_a_queue_night_after_night(serve, redis_server):
    shops = [Shop(books(13, start=13 * n)) for n in range(3)]
    nights = [await Nights.of(serve(shop)) for shop in shops]
    for expected in (all_new(books(39)), [("gone", books(1)[0].title)]):
        queued = formhunter("enqueue", "--sync", "--topic", "book", "--queue", redis_server.url)
        assert ": 3. Known already: 0" in queued.stdout, queued.stderr
        workers = (
            Deferred.fromCoroutine(each.sync(queue=redis_server.url, details=False))
            for each in nights[:2]
        )
        feeds = await DeferredList(list(workers), fireOnOneErrback=True)
        assert sorted(change for _, feed in feeds for change in feed) == expected
        shops[0].books.pop(0)


@pytest.mark.parametrize("budget", [6, 7])
@ensureDeferred
async def test_small_budgets_find_what_is_gone(serve, budget):
    shop = Shop(books(63))
    nights, changes = await Nights.of(serve(shop)), []
    await nights.sync()
    removed = shop.books.pop(20)
    for _ in range(5):
        changes += await nights.sync(max_requests=budget)
    assert changes == [("gone", removed.title)]


def test_a_worker_refuses_a_queue_of_the_other_kind(serve, redis_server):
    server = serve(Shop(books(13)))
    assert formhunter("crawl", "forms", "-a", f"seeds={server.url}").returncode == 0
    for_syncs = f"{redis_server.url.removesuffix('/0')}/1"
    for url, rules, spider, kind in (
        (redis_server.url, QueueRules(), "sync", "a crawl"),
        (for_syncs, QueueRules(repeats=1), "forms", "syncs"),
    ):
        with RedisQueue(url, create=rules):
            done = formhunter("crawl", spider, "-a", "topic=Book", "-a", f"queue={url}")
        assert (done.returncode, f"is a queue for {kind}" in done.stderr) == (2, True)


@ensureDeferred
async def test_a_worker_for_one_source_may_find_the_queue_empty(serve, redis_server, caplog):
    nights = await Nights.of(serve(Shop(books(13))))
    with RedisQueue(redis_server.url, create=QueueRules(repeats=1)):
        assert await nights.sync(source=nights.source, queue=redis_server.url) == []
    assert nights.end == (False, "no_sites")
    assert "KeyError" not in caplog.text


def test_a_parquet_feed_is_refused_with_the_way_to_get_one():
    done = formhunter("crawl", "sync", "-a", "topic=Book", "-O", "books.parquet")
    assert (done.returncode, "formhunter records -O" in done.stderr) == (2, True)
    assert "Traceback" not in done.stderr


@ensureDeferred
async def test_a_suspended_source_is_left_alone(serve):
    nights = await Nights.of(serve(Shop(books(13))))
    with open_catalog(Settings()) as catalog:
        catalog.suspend(nights.source, timedelta(hours=1))
    assert (await nights.sync(), nights.end, nights.requests) == ([], (False, "suspended"), [])
