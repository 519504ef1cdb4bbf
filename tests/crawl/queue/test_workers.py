import asyncio
import threading
from functools import wraps
from pathlib import Path

import pytest
from pytest_twisted import ensureDeferred
from scrapy import signals
from twisted.internet.defer import Deferred

from formhunter.common.errors import InputError
from formhunter.crawl.queue.scripts import GROUP, KEYS
from formhunter.crawl.site_list import SiteReport
from tests.crawl.jobs.test_retries import fickle
from tests.crawl.queue.conftest import message
from tests.deploying import wait_for
from tests.running import crawl, free_port
from tests.sites import LOGIN_FORM, book_results, catalogue, paths, redirect, site

pytestmark = pytest.mark.usefixtures("workdir")


def as_task(test):
    """Lets a test await asyncio's futures."""

    @wraps(test)
    async def run(**fixtures):
        await Deferred.fromFuture(asyncio.ensure_future(test(**fixtures)))

    return ensureDeferred(run)


def crawling(**arguments):
    return Deferred.fromCoroutine(crawl(**arguments)).asFuture(asyncio.get_running_loop())


def held_catalogue():
    """Its answers to a query wait for `release`."""
    asked, release = threading.Event(), threading.Event()

    def search(request):
        asked.set()
        release.wait(30)
        return book_results(request)

    return catalogue({"/search": search}), asked, release


@as_task
async def test_two_workers_share_the_sites_and_visit_each_once(queued, serve, redis_server):
    servers = [serve(catalogue()) for _ in range(4)]
    moved = [serve(site({"/": redirect(f"{servers[3].url}/")})) for _ in range(2)]
    queue = queued(*servers[:3], *moved)
    settings = {"FORMHUNTER_CONCURRENT_SITES": 2}
    both = await asyncio.gather(
        *(crawling(queue=redis_server.url, settings=settings) for _ in "ab")
    )
    assert all(each.reports for each in both)
    found = [line["site"] for each in both for line in each.lines if line["verdict"] == "deep_web"]
    assert sorted(found) == sorted(f"127.0.0.1:{server.port}" for server in servers)
    assert queue.progress().outcomes == {"crawled": 4, "moved": 2}


@as_task
async def test_a_site_that_keeps_failing_is_set_aside(queued, redis_server):
    queue = queued(f"http://127.0.0.1:{free_port()}", attempts=2)
    result = await crawling(queue=redis_server.url)
    assert [report.reason for report in result.reports] == ["connection_refused"] * 2
    assert [entry["reason"] for entry in queue.set_aside()] == ["connection_refused"]


@pytest.mark.parametrize("loopback_only", [True, False])
@as_task
async def test_the_address_guard_follows_the_list_that_a_site_came_from(
    queued, serve, redis_server, loopback_only
):
    other = serve(catalogue(), host="127.0.0.2")
    seed = message(serve(site({"/": redirect(f"{other.url}/")})).url)
    queued().add([seed.model_copy(update={"loopback_only": loopback_only})])
    result = await crawling(queue=redis_server.url, probe="false")
    assert result.reports[0].reason == ("moved" if loopback_only else "address_refused")
    assert bool(other.requests) == loopback_only


@as_task
async def test_a_claim_is_kept_while_working_and_a_lost_one_ends_the_visit(
    queued, serve, redis_server
):
    app, asked, release = held_catalogue()
    queue = queued(server := serve(app), lease=2)
    working = crawling(queue=redis_server.url)
    await asyncio.to_thread(asked.wait, 30)
    await asyncio.sleep(2.2)
    assert queue.take("rival", 1) == ([], 1)
    ((entry, _),) = redis_server.client.xrange(KEYS["sites"])
    before = paths(server)
    for step in range(10):
        redis_server.client.xclaim(KEYS["sites"], GROUP, "rival", 0, [entry], justid=True)
        await asyncio.sleep(0.2)
        if step == 6:
            release.set()
    assert (paths(server), working.done()) == (before, False)
    queue.leave("rival")
    assert (await working).only(verdict="deep_web")


@as_task
async def test_a_worker_without_redis_leaves_its_site_and_then_fails(queued, serve, redis_server):
    app, asked, release = held_catalogue()
    queued(server := serve(app), lease=1)
    working = crawling(queue=redis_server.url)
    await asyncio.to_thread(asked.wait, 30)
    redis_server.process.kill()
    await asyncio.sleep(1.2)
    before = paths(server)
    release.set()
    result = await working
    assert (paths(server), result.lines) == (before, [])
    assert result.stats["finish_reason"] == "queue_failed"


@pytest.mark.parametrize(
    ("arguments", "refusal"),
    [
        ({}, "enqueue` first"),
        ({"seeds": "demo"}, "not both"),
        ({"spider": "discover", "topic": "Book"}, "cannot take"),
    ],
)
@as_task
async def test_a_worker_with_nothing_to_take_from_is_refused(redis_server, arguments, refusal):
    with pytest.raises(InputError, match=refusal):
        await crawling(queue=redis_server.url, **arguments)


@ensureDeferred
async def test_the_queue_can_be_named_by_a_setting(redis_server):
    with pytest.raises(InputError, match="enqueue"):
        await crawl(settings={"FORMHUNTER_QUEUE": redis_server.url})


def ids(*results):
    return sorted(line["id"] for each in results for line in each.lines)


@as_task
async def test_a_visit_that_is_cut_off_leaves_its_forms_to_the_next(queued, serve, redis_server):
    queued(serve(fickle({})))
    stopped = await crawling(queue=redis_server.url, settings={"CLOSESPIDER_ITEMCOUNT": 1})
    assert (ids(stopped), len(ids(await crawling(queue=redis_server.url)))) == ([], 2)


@as_task
async def test_a_claim_that_is_lost_at_the_last_moment_gives_no_lines(queued, serve, redis_server):
    def page(request):
        if len(paths(server)) == 1:
            queue.leave(*queue.progress().in_hand)
            wait_for(lambda: queue.progress().in_hand)  # the worker has taken it again
        return LOGIN_FORM

    queue = queued(server := serve(site({"/": page})))
    result = await crawling(queue=redis_server.url)
    assert (paths(server), len(result.lines)) == (["/", "/"], 1)


@pytest.mark.parametrize(
    ("outages", "verdict"), [(["/search", None], "deep_web"), (["/search", "/"], "unverified")]
)
@as_task
async def test_a_site_that_is_tried_again_gives_each_form_once(
    queued, serve, redis_server, outages, verdict
):
    def app(request):
        visits = sum(each.path == "/robots.txt" for each in server.requests)
        return fickle({outages[visits - 1]: 503})(request)

    queued(server := serve(app), attempts=2)
    result = await crawling(queue=redis_server.url, settings={"RETRY_TIMES": 0}, browser="never")
    assert sorted(line["verdict"] for line in result.lines) == sorted(["not_search", verdict])


@pytest.mark.parametrize("kind", ["jsonlines", "csv"])
@as_task
async def test_a_site_whose_feed_fails_goes_to_another_worker(queued, serve, redis_server, kind):
    def app(request):
        Path("feed").mkdir(exist_ok=True)
        return catalogue()(request)

    queue = queued(serve(app))
    failed = await crawling(queue=redis_server.url, settings={"FEEDS": {"feed": {"format": kind}}})
    assert failed.reports
    assert (queue.progress().done, queue.progress().waiting) == (0, 1)
    assert (await crawling(queue=redis_server.url)).only(verdict="deep_web")


class FullDisk:
    """An extension that fails the catalogue once a site is done, and then the feed."""

    @classmethod
    def from_crawler(cls, crawler):
        def fill():
            crawler.spider.abort("catalog_failed", "the disk is full")
            Path("feed").mkdir()

        (extension := cls()).fill = fill
        crawler.signals.connect(fill, signals.spider_closed)
        return extension


@as_task
async def test_a_feed_that_fails_after_the_catalogue_is_not_taken_for_stored(
    queued, serve, redis_server, caplog
):
    queue = queued(serve(catalogue()))
    settings = {"FEEDS": {"feed": {"format": "csv"}}, "EXTENSIONS": {FullDisk: -1}}
    await crawling(queue=redis_server.url, settings=settings)
    assert (queue.progress().done, queue.progress().waiting) == (0, 1)
    assert "cannot write the feed feed" in caplog.text


@as_task
async def test_sites_are_done_for_good_once_their_feed_is_stored(queued, serve, redis_server):
    queue = queued(serve(catalogue()))
    await crawling(queue=redis_server.url, settings={"FEEDS": {"forms.csv": {"format": "csv"}}})
    assert (queue.progress().done, queue.progress().unstored) == (1, {})


@as_task
async def test_the_sites_of_a_feed_that_a_dead_worker_never_stored_are_visited_again(
    queued, serve, redis_server
):
    queue = queued(serve(catalogue()), lease=2)
    (claim,), _ = queue.take("dead", 1)
    queue.finish("dead", claim, SiteReport(""), lines=["{}"], is_stored=False)
    assert (queue.take("other", 1), queue.progress().unstored) == (([], 0), {"dead": 1})
    redis_server.client.zincrby(KEYS["writers"], -11.5, "dead")
    assert (await crawling(queue=redis_server.url)).only(verdict="deep_web")
    assert (queue.progress().outcomes, queue.progress().unstored) == ({"crawled": 1}, {})


@as_task
async def test_a_site_that_is_put_back_repeats_only_its_forms_in_doubt(queued, serve, redis_server):
    down = {"/search": 429}
    queue = queued(serve(fickle(down)), attempts=1)
    options = {"queue": redis_server.url, "settings": {"RETRY_TIMES": 0, "FORMHUNTER_BACK_OFF": 0}}
    assert len((await crawling(**options)).lines) == 2
    down.clear()
    assert queue.put_back(entry["site"] for entry in queue.set_aside()) == 1
    assert [line["verdict"] for line in (await crawling(**options)).lines] == ["deep_web"]
