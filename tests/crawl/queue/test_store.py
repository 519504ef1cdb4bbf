import sys
import time

import pytest

from formhunter.crawl.queue.connection import QueueError
from formhunter.crawl.queue.scripts import KEYS
from formhunter.crawl.queue.store import RedisQueue
from formhunter.crawl.site_list import SiteReport
from tests.crawl.queue.conftest import message

SITES = [f"http://127.0.0.{number}" for number in (1, 2, 3)]
LEASE = 0.01


def names(claims):
    return [claim.message.name for claim in claims]


def test_a_site_belongs_to_one_worker_until_it_is_given_back(queued):
    queue = queued(*SITES)
    (first, _), (second, _) = queue.take("a", 2), queue.take("b", 2)
    assert (names(first), names(second)) == (["127.0.0.1", "127.0.0.2"], ["127.0.0.3"])
    assert queue.progress().in_hand == {"a": 2, "b": 1}
    queue.leave("a")
    assert names(queue.take("b", 9)[0]) == names(first)


def test_a_worker_that_was_taken_for_dead_can_neither_renew_nor_finish(queued):
    queue = queued(SITES[0], lease=LEASE)
    (old,), _ = queue.take("a", 1)
    time.sleep(2 * LEASE)
    (new,), _ = queue.take("b", 1)
    assert (queue.renew("a", [old]), queue.renew("b", [new])) == ([False], [True])
    assert not queue.finish("a", old, SiteReport(""))
    assert queue.finish("b", new, SiteReport(""))
    assert (queue.progress().done, queue.add([message(SITES[0])])) == (1, 0)


def test_a_site_that_kills_its_workers_is_set_aside_alone(queued):
    queue = queued(*SITES, lease=LEASE)
    for worker in "abcdefg":
        claims, _ = queue.take(worker, 9)
        if "127.0.0.2" not in names(claims):
            for claim in claims:
                queue.finish(worker, claim, SiteReport(""))
        time.sleep(2 * LEASE)
    assert [(x["site"], x["reason"]) for x in queue.set_aside()] == [("127.0.0.2", "worker_died")]
    assert queue.progress().done == 2


@pytest.mark.parametrize(
    ("reason", "detail", "retrying"),
    [
        ("timeout", "", 1),
        ("http_503", "\ud800", 1),
        ("robots_txt", "robots.txt answers 503", 1),
        ("robots_txt", "robots.txt forbids it", 0),
        ("blocked", "", 0),
        ("http_404", "", 0),
    ],
)
def test_only_a_failure_that_may_pass_is_tried_again_and_later(queued, reason, detail, retrying):
    queue = queued(SITES[0], retry_delay=600)
    (claim,), _ = queue.take("a", 1)
    queue.finish("a", claim, SiteReport("", reason=reason, detail=detail))
    assert queue.take("a", 1) == ([], retrying)


def test_other_formats_are_left_alone(queued, redis_server):
    queue = queued()
    newer = message(SITES[0]).model_dump_json().replace('"version":1', '"version":2')
    redis_server.client.xadd(KEYS["sites"], {"site": "a", "message": newer})
    redis_server.client.xadd(KEYS["sites"], {"stray": "x"})
    assert queue.take("a", 9)[0] == []
    assert [entry["reason"] for entry in queue.set_aside()] == ["bad_message"] * 2
    redis_server.client.hset(KEYS["rules"], "version", "2")
    with pytest.raises(QueueError, match="a newer FormHunter"):
        RedisQueue(redis_server.url)


@pytest.mark.parametrize(
    "url",
    [
        "redis://:mistyped@{}",
        "redis://{}?password=mistyped",
        "redis://:mistyped/a@{}",
        "redis://:1#mistyped@{}",
        "redis://{}/0?mistyped=1",
        "mistyped@{}",
        "http://:mistyped@{}",
    ],
)
def test_a_bad_url_is_refused_without_its_password(redis_server, url):
    with pytest.raises(QueueError) as refusal:
        RedisQueue(url.format(f"127.0.0.1:{redis_server.port}"))
    assert "mistyped" not in str(refusal.value)


def test_a_missing_extra_is_named(redis_server, monkeypatch):
    monkeypatch.setitem(sys.modules, "redis", None)
    with pytest.raises(QueueError, match=r"\[redis\]"):
        RedisQueue(redis_server.url)
