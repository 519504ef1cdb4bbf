import pytest

from formhunter.queue.messages import Message
from formhunter.queue.store import Rules, SiteQueue
from formhunter.seeds import Seed
from formhunter.urls import site_of


def message(url):
    return Message(name=site_of(url), seeds=(Seed(url, scheme_given=True),), loopback_only=True)


@pytest.fixture
def queued(redis_server):
    """Makes the queue, with these servers or URLs on it."""
    opened = []

    def make(*sites, **rules):
        opened.append(SiteQueue(redis_server.url, create=Rules(**{"retry_delay": 0, **rules})))
        opened[-1].add(message(getattr(site, "url", site) + "/") for site in sites)
        return opened[-1]

    yield make
    for queue in opened:
        queue.__exit__()
