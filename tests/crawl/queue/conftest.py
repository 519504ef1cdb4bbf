import pytest

from formhunter.common.urls import site_of
from formhunter.crawl.queue.store import Message, QueueRules, RedisQueue
from formhunter.crawl.seed_files import Seed


def message(url):
    return Message(name=site_of(url), seeds=(Seed(url, scheme_given=True),), loopback_only=True)


@pytest.fixture
def queued(redis_server):
    """Makes the queue, with these servers or URLs on it."""
    opened = []

    def make(*sites, **rules):
        opened.append(
            RedisQueue(redis_server.url, create=QueueRules(**{"retry_delay": 0, **rules}))
        )
        opened[-1].add(message(getattr(site, "url", site) + "/") for site in sites)
        return opened[-1]

    yield make
    for queue in opened:
        queue.__exit__()
