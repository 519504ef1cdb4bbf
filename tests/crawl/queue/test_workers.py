import asyncio
import threading
from functools import wraps

import pytest
from pytest_twisted import ensureDeferred
from twisted.internet.defer import Deferred

from formhunter.common.errors import InputError
from formhunter.crawl.queue.scripts import GROUP, KEYS
from tests.crawl.queue.conftest import message
from tests.running import crawl, free_port
from tests.sites import book_results, catalogue, paths, redirect, site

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
